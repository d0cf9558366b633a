CREATE TABLE items (
    -- Dense, and handed out under the lock on `site`.
    no            integer NOT NULL,
    kind          text COLLATE "C" NOT NULL,
    id            text COLLATE "C" NOT NULL,
    title         text    NOT NULL,
    "group"       text,
    summary       text,
    body          text,
    image         text,
    url           text,
    published_at  bigint,
    draft         boolean NOT NULL DEFAULT false,
    hidden        boolean NOT NULL DEFAULT false,
    hidden_reason text,
    -- The starting total. Counted views are in their own tables.
    views         bigint  NOT NULL DEFAULT 0,
    author        text,
    address       text,
    households    bigint,
    completed_on  date,
    price         bigint,
    opens_on      date,
    closes_on     date,
    -- A deleted item leaves its row, so that every instance hears of the deletion.
    deleted       boolean NOT NULL DEFAULT false,
    created_at    bigint  NOT NULL,
    revision      bigint  NOT NULL,
    -- With the kind, the archiver need not read the wide rows.
    PRIMARY KEY (no) INCLUDE (kind)
);
CREATE UNIQUE INDEX items_by_id ON items (id, kind) WHERE NOT deleted;
CREATE INDEX items_by_revision ON items (revision);
CREATE INDEX items_with_starting_totals ON items (no) INCLUDE (views) WHERE views > 0;

-- The outbox: items whose place in the rankings must be worked out again.
CREATE TABLE ranking_edits (
    revision     bigint  NOT NULL,
    item         integer NOT NULL,
    former_group text,
    PRIMARY KEY (revision, item)
);
-- The ranker's cursor always rests on a row; a missing row means that a store was restored.
INSERT INTO ranking_edits (revision, item) VALUES (0, 0);

-- Each entry's title as its feed last gave it, which tells the feed's changes from the editors'.
CREATE TABLE feed_entries (
    feed  bytea NOT NULL,
    id    text COLLATE "C" NOT NULL,
    title text  NOT NULL,
    PRIMARY KEY (feed, id)
);

CREATE TABLE images (
    name       text  PRIMARY KEY,
    media_type text  NOT NULL,
    content    bytea NOT NULL
);
