-- Records, as the import $1, how incoming_views differs from the stored views. A day with more views
-- than imports gave it was counted by Hotboard itself, and is skipped. If $1 is NULL, as in a dry
-- run, nothing is written.
WITH compared AS (
    SELECT item, at, incoming.views,
           CASE at WHEN 0 THEN greatest(incoming.views - coalesce(merged.views, 0), 0) - items.views
                   ELSE incoming.views - coalesce(imported.views, 0) END AS change,
           coalesce(daily.views, 0) > coalesce(imported.views, 0) AS is_counted
    FROM (SELECT item, at, sum(views)::bigint AS views FROM incoming_views GROUP BY 1, 2) incoming
    JOIN items ON no = item AND NOT deleted
    LEFT JOIN (SELECT holder AS item, sum(starting_total) AS views FROM merges GROUP BY 1) merged
        USING (item)
    LEFT JOIN imported_days imported USING (item, at)
    LEFT JOIN daily_views daily USING (item, at)
), recorded AS (
    INSERT INTO imported_views SELECT $1, item, at, change FROM compared
    WHERE NOT is_counted AND $1 IS NOT NULL
    ORDER BY item, at
)
SELECT coalesce(sum(views) FILTER (WHERE NOT is_counted), 0)::bigint AS views,
       count(*) FILTER (WHERE NOT is_counted AND at <> 0) AS day_count,
       count(*) FILTER (WHERE at = 0) AS total_count,
       count(*) FILTER (WHERE NOT is_counted AND change <> 0) AS changed_count,
       count(*) FILTER (WHERE is_counted) AS skipped_count,
       min(at) FILTER (WHERE is_counted) AS first_skipped,
       max(at) FILTER (WHERE is_counted) AS last_skipped
FROM compared
