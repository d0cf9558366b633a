-- The day $1, with a row for each item and result.
SELECT item AS "item!", result AS "result!", count AS "count!"
FROM item_counts WHERE grain = 2 AND at = $1 ORDER BY item
