-- Marks the next new pair as open. An editor must decide if both items have views, if either is
-- hidden or a draft, or if an editor has edited the item that would be merged away.
WITH pair AS (
    UPDATE twins SET state = 'open'
    WHERE (item, target) = (SELECT item, target FROM twins WHERE state = 'new' LIMIT 1)
    RETURNING item, target, has_moved
)
SELECT item, target, has_moved, kind, (
    (SELECT count(DISTINCT item) = 2 FROM all_views WHERE item IN (pair.item, target) AND views > 0)
    OR EXISTS (SELECT FROM items WHERE no IN (pair.item, target) AND (hidden OR draft))
    OR EXISTS (SELECT FROM item_versions WHERE item = pair.item)
) AS "needs_editor!"
FROM pair JOIN items ON no = item
