-- The views of the kind $4, or of all kinds if it is NULL, at the grain $1, from $2 to $3.
SELECT at AS "at!", sum(views)::bigint AS "views!"
FROM site_net_views WHERE grain = $1 AND at >= $2 AND at < $3 AND kind = coalesce($4, kind)
GROUP BY at
