-- Adds the import $1, times the sign $2, to the items' days from $3 to $4. Imported views have the
-- source `other`. A row that reaches 0 is kept, since it tells the rankers which score to remove.
INSERT INTO daily_views AS old (item, at, views, from_other)
SELECT item, at, $2 * change, $2 * change
FROM imported_views WHERE import = $1 AND at >= $3 AND at < $4 AND change <> 0
ON CONFLICT (item, at) DO UPDATE
SET views = old.views + excluded.views, from_other = old.from_other + excluded.from_other
