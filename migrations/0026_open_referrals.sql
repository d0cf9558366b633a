-- Referrals wait here until their hour is over. A row with one index costs the archiver a third of
-- what the two rows in `referrals` would, and a busy site writes each many times.
CREATE TABLE open_referrals (
    item      integer  NOT NULL,
    dimension smallint NOT NULL,
    hour      bigint   NOT NULL,
    day       bigint   NOT NULL,
    views     bigint   NOT NULL,
    value     text COLLATE "C" NOT NULL,
    PRIMARY KEY (item, hour, day, dimension, value)
) WITH (fillfactor = 70);

-- Several rows may have the same key, and then add up.
CREATE VIEW all_referrals AS
SELECT * FROM referrals
UNION ALL
SELECT item, 1::smallint, hour, dimension, value, views FROM open_referrals
UNION ALL
SELECT item, 2::smallint, day, dimension, value, views FROM open_referrals;

CREATE OR REPLACE VIEW item_referrals AS
SELECT * FROM all_referrals WHERE NOT EXISTS (SELECT FROM merges WHERE merges.item = all_referrals.item)
UNION ALL
SELECT holder, grain, at, dimension, value, views FROM all_referrals JOIN merges USING (item);
