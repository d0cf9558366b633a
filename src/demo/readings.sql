-- Generates peak readers and reading time from the sample views, per item and for the site (item 0).
-- The arrays are parallel: $1 items, $2 hour starts, $3 day starts and $4 views.
WITH hours AS (
    SELECT item, at, day, views, views * (40 + item * 7 % 60) AS seconds
    FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::bigint[]) hours (item, at, day, views)
), with_site AS (
    SELECT coalesce(item, 0) AS item, at, day, sum(views) AS readings, sum(seconds) AS seconds
    FROM hours GROUP BY at, day, ROLLUP (item)
)
INSERT INTO readings
SELECT item, grain, start, max(1 + seconds / 3000), sum(readings), sum(seconds)
FROM with_site, LATERAL (VALUES (1, at), (2, day)) grains (grain, start)
GROUP BY 1, 2, 3
