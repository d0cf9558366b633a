-- An item's views from one referrer, or with one campaign tag. Views with none have no row.
CREATE TABLE referrals (
    item      integer  NOT NULL,
    -- 1 is an hour and 2 a day.
    grain     smallint NOT NULL,
    at        bigint   NOT NULL,
    -- Numbered as in src/storage/codes.rs.
    dimension smallint NOT NULL,
    value     text COLLATE "C" NOT NULL,
    views     bigint   NOT NULL,
    PRIMARY KEY (item, grain, at, dimension, value)
) WITH (fillfactor = 70);
CREATE INDEX referrals_by_time ON referrals (grain, at, dimension, value);

-- A merged item's rows stay its own, and are read as those of the item that holds it.
CREATE VIEW item_referrals AS
SELECT * FROM referrals WHERE NOT EXISTS (SELECT FROM merges WHERE merges.item = referrals.item)
UNION ALL
SELECT holder, grain, at, dimension, value, views FROM referrals JOIN merges USING (item);

-- The sum of item_referrals over the items that exist.
CREATE TABLE site_referrals (
    grain     smallint NOT NULL,
    at        bigint   NOT NULL,
    dimension smallint NOT NULL,
    value     text COLLATE "C" NOT NULL,
    kind      text     NOT NULL,
    views     bigint   NOT NULL,
    PRIMARY KEY (grain, at, dimension, value, kind)
) WITH (fillfactor = 70);
