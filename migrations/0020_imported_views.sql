CREATE TABLE view_imports (
    no         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    revision   bigint NOT NULL,
    created_at bigint NOT NULL,
    name       text   NOT NULL,
    views      bigint NOT NULL
);

-- What each import added to an item's day, or at 0 to its starting total. Undoing takes it away.
CREATE TABLE imported_views (
    import bigint  NOT NULL,
    item   integer NOT NULL,
    at     bigint  NOT NULL,
    change bigint  NOT NULL,
    PRIMARY KEY (import, item, at)
);

-- The part of daily_views that has no hours.
CREATE VIEW imported_days AS
    SELECT coalesce(holder, item) AS item, at, sum(change)::bigint AS views
    FROM imported_views LEFT JOIN merges USING (item) WHERE at <> 0 GROUP BY 1, 2;
