-- The name of the import $1, and a later import or merge that depends on it and so prevents an undo.
SELECT name, (
    SELECT max(later.import) FROM imported_views own JOIN imported_views later USING (item, at)
    WHERE own.import = $1 AND later.import > $1
) AS later_import, (
    SELECT id FROM merges
    WHERE merges.revision > view_imports.revision
        AND EXISTS (SELECT FROM imported_views WHERE import = $1 AND item = merges.item)
    LIMIT 1
) AS merged_id
FROM view_imports WHERE no = $1
