-- Instants are Unix seconds throughout: the application owns the clock and the time zone.

CREATE TABLE site (
    single        boolean PRIMARY KEY DEFAULT true CHECK (single),
    -- Part of every Redis key, so that two sites on one Redis never mix.
    id            text    NOT NULL,
    time_zone     text    NOT NULL,
    -- Seconds; 0 is `off`. Copied into each new row of counting_days.
    repeat_window integer NOT NULL DEFAULT 86400,
    -- Where it was last served, for the links that commands print.
    address       text    NOT NULL DEFAULT 'http://127.0.0.1:3000',
    sample        boolean NOT NULL DEFAULT false,
    -- Of the catalogue. Follows the clock, so a restored database never reuses a value.
    revision      bigint  NOT NULL DEFAULT 0
);

CREATE TABLE shards (
    no              integer PRIMARY KEY,
    -- The last log entry that has been saved.
    log_cursor      text   NOT NULL DEFAULT '0-0',
    -- Replaced whenever the rankings in Redis can no longer be trusted.
    generation      bigint NOT NULL DEFAULT 0,
    -- Rise when a finished hour or day gains views, so that cached past rankings are dropped.
    past_hours_seen bigint NOT NULL DEFAULT 0,
    past_days_seen  bigint NOT NULL DEFAULT 0
);

CREATE TABLE counting_days (
    starts_at     bigint  PRIMARY KEY,
    ends_at       bigint  NOT NULL,
    visitor_key   bytea   NOT NULL,
    repeat_window integer NOT NULL
);
