-- The views that the days from $1 to $2 have and their hours lack: of the items $3, or if that is
-- NULL of the kind $4, or if both are NULL of the whole site.
SELECT coalesce(sum(CASE grain WHEN 2 THEN views ELSE -views END), 0)::bigint AS "views!"
FROM (
    SELECT grain, at, views FROM raw_views WHERE item = ANY($3)
    UNION ALL
    SELECT grain, at, count FROM site_views WHERE $3 IS NULL AND result >= 0 AND kind = coalesce($4, kind)
) buckets
WHERE grain IN (1, 2) AND at >= $1 AND at < $2
