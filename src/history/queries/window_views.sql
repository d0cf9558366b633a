-- The views of the items from $7 to $8, restricted to those in $1 unless it is NULL. `source` is
-- 0 for minutes from $2, 1 for hours from $3, 2 for days from $4, 3 for totals, 4 for discounts, and
-- 5 for the last 24 hours: minutes from $5, and the sum of the hours from $6.
-- Discounts are returned once, for the caller to apply to every window. Reading each source from
-- net_views or all_views would scan them six times, and take up to half as long again.
SELECT source AS "source!", item AS "item!: ItemNo", at AS "at!", views AS "views!"
FROM (
    SELECT 0 AS source, item, at, views FROM minute_views WHERE at >= $2
    UNION ALL
    SELECT 1, item, at, views FROM hourly_views WHERE at >= $3
    UNION ALL
    SELECT 2, item, at, views FROM daily_views WHERE at >= $4
    UNION ALL
    SELECT 3, item, 0, views FROM total_views
    UNION ALL
    SELECT 3, no, 0, views FROM items WHERE views > 0
    UNION ALL
    SELECT 3, holder, 0, starting_total FROM merges
    UNION ALL
    SELECT 4, item, at, views FROM corrections
    UNION ALL
    SELECT 5, item, at, views FROM minute_views WHERE at >= $5 AND at < $6
    UNION ALL
    SELECT 5, item, $6, sum(views)::bigint FROM hourly_views WHERE at >= $6 GROUP BY item
) saved
WHERE ($1::int[] IS NULL OR item = ANY($1)) AND item BETWEEN $7 AND $8 AND (views <> 0 OR source < 3)
