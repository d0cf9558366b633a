-- The hours since $1 with at least $2 views and at least $3 times the baseline (`usual`). In an item's
-- first $4 seconds, the baseline is the median of other new items' busiest hours. After that, it is
-- the item's own hourly mean.
-- The days of those hours start at $5 and end at $6, and the seven days before each start at $7.
WITH hours AS (
    -- Filtering the raw rows first spares most hours the lookup of their discounts.
    SELECT item, at, views
    FROM (
        SELECT item, at, views + (
            SELECT coalesce(sum(views), 0) FROM corrections
            WHERE item = hour.item AND at >= hour.at AND at < hour.at + 3600
        ) AS views
        FROM hourly_views hour WHERE at >= $1 AND views >= $2
    ) net_hours
    WHERE views >= $2
), busy_items AS MATERIALIZED (
    SELECT no AS item, least(
        coalesce(published_at, listed_at),
        (SELECT min(at) FROM hourly_views WHERE item = no AND views > 0),
        -- A first day with more views than its hours have was imported.
        (
            SELECT at FROM (
                SELECT at, views, lead(at) OVER (ORDER BY at) AS next_at FROM daily_views
                WHERE item = no AND views > 0 ORDER BY at LIMIT 1
            ) first_day
            WHERE views > (
                SELECT coalesce(sum(views), 0) FROM hourly_views
                WHERE item = no AND at >= first_day.at AND at < coalesce(next_at, first_day.at + 3 * 86400)
            )
        )
    ) AS began_at
    FROM items WHERE no IN (SELECT item FROM hours) AND NOT deleted
), busiest_hours AS (
    -- For each item, one from its first $4 seconds and one from after them.
    SELECT DISTINCT ON (item, is_new) item, at < began_at + $4 AS is_new, at, views, began_at
    FROM hours JOIN busy_items USING (item)
    ORDER BY item, is_new, views DESC
), starts AS MATERIALIZED (
    SELECT item, (
        SELECT max(views) FROM hourly_views WHERE item = newest.item AND at < first.at + $4
    ) AS views
    FROM (SELECT item FROM total_views ORDER BY item DESC LIMIT 200) newest,
    LATERAL (SELECT min(at) AS at FROM hourly_views WHERE item = newest.item AND views > 0) first
), compared AS MATERIALIZED (
    SELECT item, at, views, coalesce(CASE WHEN is_new THEN (
        SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY views) FROM starts WHERE item <> hour.item
    ) ELSE (
        -- Only daily rows have imported views, so the rest of the hour's day is subtracted from them.
        SELECT sum(views)::float8 * 3600 / (hour.at - greatest(week_start, began_at))
        FROM (
            SELECT views FROM net_views
            WHERE grain = 2 AND item = hour.item AND at >= week_start AND at < day_end
            UNION ALL
            SELECT -views FROM net_views
            WHERE grain = 1 AND item = hour.item AND at >= hour.at AND at < day_end
        ) earlier
    ) END, 0) AS usual
    FROM busiest_hours hour
    JOIN unnest($5::bigint[], $6::bigint[], $7::bigint[]) days (day_start, day_end, week_start)
        ON hour.at >= day_start AND hour.at < day_end
)
SELECT item AS "item!", at AS "hour!", views::bigint AS "views!", usual AS "usual!"
FROM (
    SELECT DISTINCT ON (item) * FROM compared WHERE views >= $3::float8 * usual
    ORDER BY item, views DESC
) spikes
ORDER BY views DESC, item DESC
