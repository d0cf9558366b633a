-- A merged item is marked deleted, and its counts are moved. These keep what undoing needs.
CREATE TABLE merges (
    item           integer  PRIMARY KEY REFERENCES items,
    -- The item's, since `items` has no index of deleted ids.
    kind           text COLLATE "C" NOT NULL,
    id             text COLLATE "C" NOT NULL,
    target         integer  NOT NULL REFERENCES items,
    -- The item that has its counts now, after any further merges.
    holder         integer  NOT NULL REFERENCES items,
    revision       bigint   NOT NULL,
    -- The item's. Kept here, it outlasts a write to the holder's.
    starting_total bigint   NOT NULL,
    -- Those that the target gained.
    aliases        text[]   NOT NULL,
    discounts      bigint[] NOT NULL,
    -- The target's, if it took the item's.
    former_url     text
);
CREATE INDEX merges_by_id ON merges (id);
CREATE INDEX merges_by_holder ON merges (holder);

-- In the shape of the view item_counts.
CREATE TABLE merged_counts (
    item   integer  NOT NULL REFERENCES merges ON DELETE CASCADE,
    grain  smallint NOT NULL,
    at     bigint   NOT NULL,
    result smallint NOT NULL,
    count  bigint   NOT NULL,
    PRIMARY KEY (item, grain, at, result)
);

-- The ids that cannot be given to a new item, since they lead to the item `into_id`.
CREATE VIEW merged_ids AS
    SELECT merges.kind, merges.id, items.id AS into_id
    FROM merges JOIN items ON no = holder AND NOT deleted;

CREATE OR REPLACE VIEW all_views AS
    SELECT item, views FROM total_views
    UNION ALL SELECT no, views FROM items WHERE views > 0
    UNION ALL SELECT holder, starting_total FROM merges
    UNION ALL SELECT item, views FROM corrections;
