-- Adds $5 views with the value $6 of the dimension $2 to the item $1, in the hour $3 and the day $4.
-- As in save.sql, the rows that shards share are locked in key order, which prevents deadlocks.
WITH hours AS (
    SELECT * FROM unnest($1::int[], $2::smallint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::text[])
        AS hours (item, dimension, hour, day, views, value)
    WHERE item <= (SELECT max(no) FROM items)
), site_saved AS (
    INSERT INTO site_referrals AS old
    SELECT grain, at, dimension, value, kind, sum(views)
    FROM (
        SELECT hour, day, dimension, value COLLATE "C", kind, sum(hours.views) AS views
        FROM hours LEFT JOIN (SELECT item, holder FROM merges) merged USING (item)
        JOIN items ON no = coalesce(holder, item) AND NOT deleted
        GROUP BY 1, 2, 3, 4, 5
    ) kinds, LATERAL (VALUES (1, hour), (2, day)) grains (grain, at)
    GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5
    ON CONFLICT (grain, at, dimension, value, kind) DO UPDATE SET views = old.views + excluded.views
)
INSERT INTO open_referrals AS old SELECT * FROM hours
ON CONFLICT (item, hour, day, dimension, value) DO UPDATE SET views = old.views + excluded.views
