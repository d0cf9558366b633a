-- The items with at least $3 views in the minutes from $1, and their views in the days from $2.
SELECT item AS "item!: ItemNo", sum(views)::bigint AS "recent_views!", (
    SELECT coalesce(sum(views), 0) FROM net_views days
    WHERE days.grain = 2 AND days.item = minutes.item AND days.at >= $2
)::bigint AS "period_views!"
FROM net_views minutes WHERE grain = 0 AND at >= $1
GROUP BY item HAVING sum(views) >= $3::bigint
