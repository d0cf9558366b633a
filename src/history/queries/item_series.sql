-- The views of the items $4 at the grain $1, from $2 to $3: by item if $5, otherwise as item 0.
-- $4 is not in a subquery, so that Postgres hashes it where the condition runs as a filter.
SELECT CASE WHEN $5 THEN item ELSE 0 END AS "item!: ItemNo", at AS "at!", sum(views)::bigint AS "views!"
FROM net_views WHERE grain = $1 AND at >= $2 AND at < $3 AND item = ANY($4::int[])
GROUP BY 1, 2
