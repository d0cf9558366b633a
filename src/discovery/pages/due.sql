-- Claims the page that has been due the longest at time $1, and schedules its next refresh. A new
-- page changes most often, so the interval is a quarter of its age: at least $2 seconds, and at most
-- $3 if it has had views in the last week, or else $4.
UPDATE pages SET due_at = $1::bigint + least(greatest(($1 - listed_at) / 4, $2), CASE
    WHEN EXISTS (SELECT FROM daily_views WHERE item = no AND at > $1 - 7 * 86400 AND views > 0)
    THEN $3::bigint ELSE $4
END)
FROM items
WHERE no = item AND item = (
    SELECT item FROM pages WHERE due_at <= $1 ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
)
RETURNING item, kind, is_gone, given->>'title' AS "title!"
