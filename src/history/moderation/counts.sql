-- Adds signed counts that have the columns of the view item_counts. A row that reaches 0 is kept,
-- since it tells the rankers which score to remove. history/counters.rs expands the lists of counters.
WITH changes AS (
    SELECT * FROM unnest($1::int[], $2::smallint[], $3::bigint[], $4::smallint[], $5::bigint[])
        AS changes (item, grain, at, result, count)
), buckets AS (
    SELECT item, grain, at,
           coalesce(sum(count) FILTER (WHERE result >= 0), 0) AS views,
           {each counter: coalesce(sum(count) FILTER (WHERE result = @code), 0) AS @column}
    FROM changes GROUP BY item, grain, at
), site_saved AS (
    INSERT INTO site_views AS old
    SELECT grain, at, kind, result, sum(count) FROM changes JOIN items ON no = item AND NOT deleted
    GROUP BY 1, 2, 3, 4
    ON CONFLICT (grain, at, kind, result) DO UPDATE SET count = old.count + excluded.count
), days_unpacked AS (
    DELETE FROM packed_days WHERE at >= (SELECT min(at) FROM buckets WHERE grain = 2)
), minutes_saved AS (
    INSERT INTO minute_views AS old SELECT item, at, views FROM buckets WHERE grain = 0
    ON CONFLICT (item, at) DO UPDATE SET views = old.views + excluded.views
), hours_saved AS (
    INSERT INTO hourly_views AS old (item, at, views, {each counter: @column})
    SELECT item, at, views, {each counter: @column} FROM buckets WHERE grain = 1
    ON CONFLICT (item, at) DO UPDATE SET
        views = old.views + excluded.views, {each counter: @column = old.@column + excluded.@column}
), days_saved AS (
    INSERT INTO daily_views AS old (item, at, views, {each counter: @column})
    SELECT item, at, views, {each counter: @column} FROM buckets WHERE grain = 2
    ON CONFLICT (item, at) DO UPDATE SET
        views = old.views + excluded.views, {each counter: @column = old.@column + excluded.@column}
)
INSERT INTO total_views AS old
SELECT item, sum(views) FROM buckets WHERE grain = 2 GROUP BY item
ON CONFLICT (item) DO UPDATE SET views = old.views + excluded.views
