-- Visits by result in the hours ($1 = 1) or days ($1 = 2) from $2 to $3: of the items $4, or if that
-- is NULL of the kind $5, or if both are NULL of the whole site. Discounted views get the result $6.
-- history/counters.rs expands the lists of counters.
SELECT result::smallint, coalesce(count, 0)::bigint
FROM (
    SELECT unnest(ARRAY[{each counter: @code}]) AS result,
           unnest(ARRAY[{each counter: sum(@column)}]) AS count
    FROM (
        SELECT * FROM hourly_views WHERE $1 = 1::smallint
        UNION ALL
        SELECT * FROM daily_views WHERE $1 = 2::smallint
    ) buckets
    WHERE item = ANY($4) AND at >= $2 AND at < $3
    UNION ALL
    SELECT result, sum(count) FROM site_views
    WHERE $4 IS NULL AND grain = $1 AND at >= $2 AND at < $3 AND kind = coalesce($5, kind)
    GROUP BY result
    UNION ALL
    SELECT $6::smallint, sum(views) FROM corrections
    WHERE coalesce(item = ANY($4), kind = $5, true) AND NOT deleted AND at >= $2 AND at < $3
) results
