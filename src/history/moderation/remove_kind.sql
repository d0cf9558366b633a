-- Removes the kind $1 and deletes its items, at the revision $2. Their versions are kept, as
-- when an API key deletes an item.
WITH deleted AS (
    UPDATE items SET deleted = true, summary = NULL, body = NULL, revision = $2
    WHERE kind = $1 AND NOT deleted
    RETURNING no
), outbox AS (
    INSERT INTO ranking_edits SELECT $2, no FROM deleted
)
DELETE FROM kinds WHERE name = $1
