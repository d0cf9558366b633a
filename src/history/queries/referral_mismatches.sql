-- The site's hours from $1 and days in which a referrer or a campaign tag is not the sum of its items'.
SELECT grain AS "grain!", at AS "at!", value AS "value?",
       sum(actual)::bigint AS "actual!", sum(expected)::bigint AS "expected!"
FROM (
    SELECT grain, at, dimension, value, views AS actual, 0 AS expected FROM site_referrals
    UNION ALL
    SELECT grain, at, dimension, value, 0, views FROM item_referrals
    WHERE NOT EXISTS (SELECT FROM items WHERE no = item AND deleted)
) sums
WHERE grain = 2 OR at >= $1
GROUP BY grain, at, dimension, value
HAVING sum(actual) <> sum(expected)
