-- The site's minutes from $1, hours from $2 and days whose views are not the sum of its items'.
SELECT grain AS "grain!", at AS "at!", NULL::text AS value,
       sum(actual)::bigint AS "actual!", sum(expected)::bigint AS "expected!"
FROM (
    SELECT grain, at, count AS actual, 0 AS expected FROM site_views WHERE result >= 0
    UNION ALL
    SELECT grain, at, 0, views FROM raw_views
    WHERE NOT EXISTS (SELECT FROM items WHERE no = item AND deleted)
) sums
WHERE at >= CASE grain WHEN 0 THEN $1::bigint WHEN 1 THEN $2::bigint ELSE 0 END
GROUP BY grain, at
HAVING sum(actual) <> sum(expected)
