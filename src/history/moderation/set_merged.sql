-- Marks the item $1 as merged if $2, otherwise as unmerged, at the revision $3. Its discounts, and
-- the items that were merged into it, move to the item that holds its counts.
WITH RECURSIVE merge AS (
    SELECT discounts, CASE WHEN $2 THEN target ELSE item END AS holder FROM merges WHERE item = $1
), parts (item) AS (
    SELECT $1::int UNION ALL SELECT merges.item FROM parts JOIN merges ON target = parts.item
), parts_moved AS (
    UPDATE merges SET holder = merge.holder FROM merge WHERE item IN (SELECT item FROM parts)
), discounts_moved AS (
    UPDATE discounts SET item = holder FROM merge WHERE no = ANY(merge.discounts)
), discounted_views_moved AS (
    UPDATE discounted_views SET item = holder FROM merge WHERE discount = ANY(merge.discounts)
)
UPDATE items SET deleted = $2, revision = $3 WHERE no = $1
