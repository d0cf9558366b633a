-- Adds $6 visits with the result $5 to the item $1, in the minute $2, the hour $3 and the day $4.
-- Results are numbered as in storage/codes.rs. history/counters.rs expands the lists of counters.
-- An item number above the catalogue's highest was lost in a restore and will be assigned again.
-- A negative one stands for the unknown ids of a kind. Only site_views keeps those apart.
WITH events AS (
    SELECT * FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::bigint[], $5::smallint[], $6::bigint[])
        AS events (item, minute, hour, day, result, count)
    WHERE item <= (SELECT coalesce(max(no), 0) FROM items)
), hours AS (
    SELECT greatest(item, 0) AS item, hour, day,
           coalesce(sum(count) FILTER (WHERE result >= 0), 0)::bigint AS views,
           {each counter: coalesce(sum(count) FILTER (WHERE result = @code), 0) AS @column}
    FROM events GROUP BY 1, 2, 3
), site_saved AS (
    -- site_views is the sum of the view item_counts, and has the only rows that shards share.
    -- Locking them in key order prevents deadlocks.
    INSERT INTO site_views AS old
    SELECT grain, at, kind, buckets.result, sum(count)
    FROM (
        SELECT minute, hour, day, coalesce(kind, placeholder_kind, '') AS kind, result, sum(count) AS count
        FROM events LEFT JOIN items ON no = item
        LEFT JOIN (SELECT name, -row_number() OVER (ORDER BY place) FROM kinds)
            placeholders (placeholder_kind, placeholder_item) ON placeholder_item = item
        WHERE NOT EXISTS (SELECT FROM items deleted_item WHERE deleted_item.no = item AND deleted_item.deleted)
        GROUP BY 1, 2, 3, 4, 5
    -- Minute rows keep no source, so they store every view under 5, the code of `direct`.
    ) kinds, LATERAL (VALUES (0, minute, 5), (1, hour, result), (2, day, result)) buckets (grain, at, result)
    WHERE grain > 0 OR kinds.result >= 0
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4
    ON CONFLICT (grain, at, kind, result) DO UPDATE SET count = old.count + excluded.count
), days_unpacked AS (
    DELETE FROM packed_days WHERE at >= (SELECT min(day) FROM hours)
), minutes_saved AS (
    INSERT INTO minute_views AS old
    SELECT item, minute, sum(count) FROM events WHERE result >= 0 GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT (item, at) DO UPDATE SET views = old.views + excluded.views
), hours_saved AS (
    INSERT INTO hourly_views AS old (item, at, views, {each counter: @column})
    SELECT item, hour, views, {each counter: @column} FROM hours ORDER BY 1, 2
    ON CONFLICT (item, at) DO UPDATE SET
        views = old.views + excluded.views, {each counter: @column = old.@column + excluded.@column}
), days_saved AS (
    INSERT INTO daily_views AS old (item, at, views, {each counter: @column})
    SELECT item, day, sum(views), {each counter: sum(@column)} FROM hours GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT (item, at) DO UPDATE SET
        views = old.views + excluded.views, {each counter: @column = old.@column + excluded.@column}
)
INSERT INTO total_views AS old
SELECT item, sum(views) FROM hours WHERE views > 0 GROUP BY 1 ORDER BY 1
ON CONFLICT (item) DO UPDATE SET views = old.views + excluded.views
