-- Each item's hours ($1 = 1) or days ($1 = 2) from $2 to $3, of the kind $4 or of all kinds.
-- Unlike in net_views, a discount needs the start of its bucket here. SQL does not know the site's
-- calendar, so that start is taken from the item's latest row at or before the discount.
WITH correction AS (
    SELECT item, sum(views) AS views,
           CASE $1::smallint
               WHEN 1 THEN (SELECT max(at) FROM hourly_views WHERE item = d.item AND at <= d.at)
               ELSE (SELECT max(at) FROM daily_views WHERE item = d.item AND at <= d.at)
           END AS at
    FROM corrections d GROUP BY 1, 3
)
SELECT at AS "at!", kind, id, title, "group",
       (counted.views + coalesce(correction.views, 0))::bigint AS "views!"
FROM raw_views counted
JOIN items ON no = item
LEFT JOIN correction USING (item, at)
WHERE grain = $1 AND at >= $2 AND at < $3 AND kind = coalesce($4, kind) AND NOT deleted
  AND counted.views + coalesce(correction.views, 0) > 0
ORDER BY at, item
