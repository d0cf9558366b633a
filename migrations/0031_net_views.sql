-- The three tables of views as one relation, without discounts. Grain 0 is a minute, 1 an hour and
-- 2 a day. A condition on `grain` leaves one table to scan. Imported views exist only in grain 2.
CREATE VIEW raw_views AS
    SELECT 0::smallint AS grain, item, at, views FROM minute_views
    UNION ALL SELECT 1::smallint, item, at, views FROM hourly_views
    UNION ALL SELECT 2::smallint, item, at, views FROM daily_views;

-- The views that users see: select one grain and a range of whole buckets, and sum `views`.
-- A discount is a negative row in every grain, whose `at` may lie anywhere within the bucket.
CREATE VIEW net_views AS
    SELECT grain, item, at, views FROM raw_views
    UNION ALL
    SELECT grain::smallint, item, at, views FROM corrections, (VALUES (0), (1), (2)) grains (grain);

-- The same for each kind, over the items that are not deleted.
CREATE VIEW site_net_views AS
    SELECT grain, kind, at, count AS views FROM site_views WHERE result >= 0
    UNION ALL
    SELECT grain::smallint, kind COLLATE "default", at, views
    FROM corrections, (VALUES (0), (1), (2)) grains (grain) WHERE NOT deleted;

CREATE OR REPLACE FUNCTION views_between(
    first bigint, first_hour bigint, first_day bigint, last_day bigint, last_hour bigint, last bigint
) RETURNS TABLE (item integer, views bigint) LANGUAGE sql STABLE AS $$
    SELECT item, views FROM net_views WHERE grain = 2 AND at >= first_day AND at < last_day
    UNION ALL
    SELECT item, views FROM net_views
    WHERE grain = 1 AND ((at >= first_hour AND at < first_day) OR (at >= last_day AND at < last_hour))
    UNION ALL
    SELECT item, views FROM net_views
    WHERE grain = 0 AND ((at >= first AND at < first_hour) OR (at >= last_hour AND at < last))
$$;

-- Every counter defaults to 0, so that an INSERT names only the counters that it sets.
DO $$
DECLARE
    counter record;
BEGIN
    FOR counter IN
        SELECT attrelid::regclass AS relation, attname FROM pg_attribute
        WHERE attrelid IN ('hourly_views'::regclass, 'daily_views'::regclass)
            AND attnum > 0 AND NOT attisdropped AND attname NOT IN ('item', 'at', 'views')
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET DEFAULT 0', counter.relation, counter.attname);
    END LOOP;
END $$;
