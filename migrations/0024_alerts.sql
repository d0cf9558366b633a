CREATE TABLE webhooks (
    no          integer  GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url         text     NOT NULL,
    -- Signing needs it as it is, so it cannot be kept as a hash.
    secret      text     NOT NULL,
    events      text[]   NOT NULL,
    -- These two are its filter. A facet is written `tags:food`.
    kind        text,
    facets      text[]   NOT NULL,
    -- Of the day, for `daily`.
    hour        smallint NOT NULL,
    created_at  bigint   NOT NULL,
    -- Until then an instance is sending to it, or its receiver needs a pause.
    rests_until bigint   NOT NULL DEFAULT 0
);

-- What each webhook has been told of, so that no instance tells it again. Webhook 0 is the desk.
CREATE TABLE alert_marks (
    webhook integer NOT NULL,
    event   text    NOT NULL,
    -- An item's number, or the start of a day.
    subject bigint  NOT NULL,
    -- When it was last seen to be so.
    seen_at bigint  NOT NULL,
    -- With so many views it is news again.
    again_at bigint NOT NULL,
    PRIMARY KEY (webhook, event, subject)
);

-- An event for one webhook. Its items are looked up when it is sent, as they may be hidden by then.
CREATE TABLE alerts (
    id        text      PRIMARY KEY DEFAULT 'msg_' || replace(gen_random_uuid()::text, '-', ''),
    no        bigint    GENERATED ALWAYS AS IDENTITY,
    webhook   integer   NOT NULL,
    event     text      NOT NULL,
    raised_at bigint    NOT NULL,
    items     integer[] NOT NULL,
    views     bigint[]  NOT NULL,
    referrer  text,
    -- The start of a spike's hour, or of the day that is summed up.
    period    bigint,
    state     text      NOT NULL DEFAULT 'waiting',
    attempts  integer   NOT NULL DEFAULT 0,
    due_at    bigint    NOT NULL DEFAULT 0,
    -- The receiver's last status, or 0 if there was no answer.
    status    smallint
);
CREATE INDEX alerts_by_webhook ON alerts (webhook, no);
CREATE INDEX waiting_alerts ON alerts (webhook, due_at) WHERE state = 'waiting' AND webhook > 0;
