-- Each item's views from $1 to $6, or if $7 its all-time total minus those. $2 to $5 bound the whole
-- hours and days. The rows are concatenated, as sending a million separately takes far longer. An
-- item may occur several times: the caller sums its rows faster than a GROUP BY over all totals would.
SELECT string_agg(int4send(item) || int8send(views), '')
FROM (
    SELECT item, sum(CASE WHEN $7 THEN -views ELSE views END)::bigint AS views
    FROM views_between($1, $2, $3, $4, $5, $6) GROUP BY item
    UNION ALL
    SELECT item, views FROM all_views WHERE $7
) parts
