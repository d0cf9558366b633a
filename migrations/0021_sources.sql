ALTER TABLE hourly_views ADD from_mail integer NOT NULL DEFAULT 0, ADD from_ai integer NOT NULL DEFAULT 0;
ALTER TABLE daily_views ADD from_mail integer NOT NULL DEFAULT 0, ADD from_ai integer NOT NULL DEFAULT 0;

CREATE OR REPLACE VIEW item_counts AS
SELECT 0::smallint AS grain, item, at, 5::smallint AS result, views AS count FROM minute_views
UNION ALL
SELECT grain::smallint, item, at, result::smallint, count
FROM (SELECT 1 AS grain, * FROM hourly_views UNION ALL SELECT 2, * FROM daily_views) buckets,
LATERAL (VALUES
    (0, from_board), (1, from_site), (2, from_search), (3, from_social), (4, from_other),
    (5, from_direct), (6, from_mail), (7, from_ai),
    (-1, duplicate), (-2, bot), (-3, staff), (-4, limited), (-5, unknown_item)
) results (result, count)
WHERE count > 0;
