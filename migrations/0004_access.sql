-- Secrets are random, so a plain SHA-256 of each is enough. Passwords use argon2.

CREATE TABLE api_keys (
    name       text   PRIMARY KEY,
    hash       bytea  NOT NULL UNIQUE,
    created_at bigint NOT NULL
);

CREATE TABLE editors (
    name          text   PRIMARY KEY,
    password_hash text,
    created_at    bigint NOT NULL
);

CREATE TABLE sign_ins (
    hash       bytea  PRIMARY KEY,
    editor     text   NOT NULL REFERENCES editors ON DELETE CASCADE,
    expires_at bigint NOT NULL
);

-- One-time links that set a password. Without an editor, the link sets up the first one.
CREATE TABLE invitations (
    hash       bytea  PRIMARY KEY,
    editor     text   REFERENCES editors ON DELETE CASCADE,
    expires_at bigint NOT NULL
);

CREATE TABLE changes (
    no      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at      bigint NOT NULL,
    who     text   NOT NULL,
    action  text   NOT NULL,
    subject text   NOT NULL,
    detail  text   NOT NULL
);
