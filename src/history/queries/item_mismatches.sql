-- The items whose finer rows do not add up to their coarser ones. Minutes are checked from $1 and
-- hours from $2, since older ones are pruned.
SELECT item AS "item!: ItemNo", parts AS "parts!", sum(actual)::bigint AS "actual!", sum(expected)::bigint AS "expected!"
FROM (
    SELECT item, 'minutes' AS parts, views AS actual, 0 AS expected FROM minute_views WHERE at >= $1
    UNION ALL
    SELECT item, 'minutes', 0, views FROM hourly_views WHERE at >= $1
    UNION ALL
    SELECT item, 'hours', views, 0 FROM hourly_views WHERE at >= $2
    UNION ALL
    SELECT item, 'hours', views, 0 FROM imported_days WHERE at >= $2
    UNION ALL
    SELECT item, 'hours', 0, views FROM daily_views WHERE at >= $2
    UNION ALL
    SELECT item, 'days', views, 0 FROM daily_views
    UNION ALL
    SELECT item, 'days', 0, views FROM total_views
) sums
GROUP BY item, parts
HAVING sum(actual) <> sum(expected)
