-- Views by value at the grain $1 from $2 to $3: of the items $4, or if that is NULL of the kind $5, or
-- if both are NULL of the whole site. In each dimension, all but the top $7 values are summed as $6.
WITH ranked AS (
    SELECT dimension, value, sum(views) AS views,
           row_number() OVER (PARTITION BY dimension ORDER BY value = $6, sum(views) DESC, value) AS rank
    FROM (
        SELECT grain, at, dimension, value, views FROM item_referrals WHERE item = ANY($4)
        UNION ALL
        SELECT grain, at, dimension, value, views FROM site_referrals
        WHERE $4 IS NULL AND kind = coalesce($5, kind)
    ) buckets
    WHERE grain = $1 AND at >= $2 AND at < $3
    GROUP BY 1, 2 HAVING sum(views) > 0
)
SELECT dimension AS "dimension!", CASE WHEN rank > $7 THEN $6 ELSE value END AS "value!",
       sum(views)::bigint AS "views!"
FROM ranked GROUP BY 1, 2 ORDER BY min(rank)
