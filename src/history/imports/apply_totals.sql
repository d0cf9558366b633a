-- Adds the import $1, times the sign $2, to the starting totals, the totals and the site's days, at
-- the revision $3. The site's days get the result code $4.
WITH changes AS (
    SELECT item, at, $2 * change AS change FROM imported_views WHERE import = $1 AND change <> 0
), starting_totals AS (
    UPDATE items SET views = greatest(views + change, 0), revision = $3
    FROM changes WHERE item = no AND at = 0
), totals AS (
    INSERT INTO total_views AS old SELECT item, sum(change) FROM changes WHERE at <> 0 GROUP BY item
    ON CONFLICT (item) DO UPDATE SET views = old.views + excluded.views
), site AS (
    INSERT INTO site_views AS old
    SELECT 2, at, kind, $4, sum(change) FROM changes JOIN items ON no = item AND NOT deleted
    WHERE at <> 0 GROUP BY at, kind
    ON CONFLICT (grain, at, kind, result) DO UPDATE SET count = old.count + excluded.count
), days_unpacked AS (
    DELETE FROM packed_days WHERE at >= (SELECT min(at) FROM changes WHERE at <> 0)
)
INSERT INTO ranking_edits SELECT DISTINCT $3::bigint, item FROM changes
