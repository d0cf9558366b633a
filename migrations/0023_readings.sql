-- A reading is one reader's stay on an item, and belongs to the hour in which it began. Item 0 is the
-- whole site.
CREATE TABLE readings (
    item     integer  NOT NULL,
    -- 1 is an hour and 2 a day.
    grain    smallint NOT NULL,
    at       bigint   NOT NULL,
    -- The most readers at one moment.
    peak     bigint   NOT NULL,
    readings bigint   NOT NULL,
    seconds  bigint   NOT NULL,
    PRIMARY KEY (item, grain, at)
) WITH (fillfactor = 70);
CREATE INDEX readings_by_time ON readings (grain, at);

-- Like item_referrals.
CREATE VIEW item_readings AS
SELECT * FROM readings WHERE NOT EXISTS (SELECT FROM merges WHERE merges.item = readings.item)
UNION ALL
SELECT holder, grain, at, peak, readings, seconds FROM readings JOIN merges USING (item);
