-- `at` is the start of the minute, hour or day. Item 0 collects visits that matched no item.
-- Half-empty pages leave room for in-place updates, which then touch no index.

CREATE TABLE minute_views (
    item  integer NOT NULL,
    at    bigint  NOT NULL,
    views bigint  NOT NULL,
    PRIMARY KEY (item, at)
) WITH (fillfactor = 70);
CREATE INDEX minute_views_by_time ON minute_views (at);

CREATE TABLE hourly_views (
    item         integer NOT NULL,
    at           bigint  NOT NULL,
    views        bigint  NOT NULL,
    from_board   integer NOT NULL,
    from_site    integer NOT NULL,
    from_search  integer NOT NULL,
    from_social  integer NOT NULL,
    from_other   integer NOT NULL,
    from_direct  integer NOT NULL,
    duplicate    bigint  NOT NULL,
    bot          bigint  NOT NULL,
    staff        bigint  NOT NULL,
    limited      bigint  NOT NULL,
    unknown_item bigint  NOT NULL,
    PRIMARY KEY (item, at)
) WITH (fillfactor = 70);
CREATE INDEX hourly_views_by_time ON hourly_views (at);

CREATE TABLE daily_views (LIKE hourly_views, PRIMARY KEY (item, at)) WITH (fillfactor = 70);
CREATE INDEX daily_views_by_time ON daily_views (at);

-- A copy of the finished days in daily_views; see src/archive/packed.rs.
CREATE TABLE packed_days (
    at     bigint PRIMARY KEY,
    counts bytea  NOT NULL
);
ALTER TABLE packed_days ALTER counts SET STORAGE EXTERNAL;

CREATE TABLE total_views (
    item  integer PRIMARY KEY,
    views bigint  NOT NULL
) WITH (fillfactor = 70);

-- The whole site by kind, so that charts of it cost the same however many items there are.
CREATE TABLE site_views (
    -- 0 is a minute, 1 an hour, 2 a day.
    grain smallint NOT NULL,
    at    bigint   NOT NULL,
    -- Empty for visits that matched no item.
    kind  text     NOT NULL,
    -- From 0 up, a view from that source; below 0, that outcome negated.
    fate  smallint NOT NULL,
    count bigint   NOT NULL,
    PRIMARY KEY (grain, at, kind, fate)
);

-- Views struck by an editor. The raw counts stay whole, so undoing is deleting a row.
CREATE TABLE discounts (
    no         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item       integer NOT NULL REFERENCES items,
    reason     text    NOT NULL,
    created_at bigint  NOT NULL
);

CREATE TABLE discounted_views (
    discount bigint  NOT NULL REFERENCES discounts ON DELETE CASCADE,
    item     integer NOT NULL,
    -- The minute, or the hour once its minutes have been pruned.
    at       bigint  NOT NULL,
    views    bigint  NOT NULL,
    PRIMARY KEY (discount, at)
);
CREATE INDEX discounted_views_by_item ON discounted_views (item, at);

-- Signed views whose sum, per item, covers [first, last): whole days where they fit, whole hours
-- around those, and minutes at the edges.
CREATE FUNCTION views_between(
    first bigint, first_hour bigint, first_day bigint, last_day bigint, last_hour bigint, last bigint
) RETURNS TABLE (item integer, views bigint) LANGUAGE sql STABLE AS $$
    SELECT item, views FROM daily_views WHERE at >= first_day AND at < last_day
    UNION ALL
    SELECT item, views FROM hourly_views
    WHERE (at >= first_hour AND at < first_day) OR (at >= last_day AND at < last_hour)
    UNION ALL
    SELECT item, views FROM minute_views
    WHERE (at >= first AND at < first_hour) OR (at >= last_hour AND at < last)
    UNION ALL
    SELECT item, -views FROM discounted_views WHERE at >= first AND at < last
$$;

-- Signed views whose sum, per item, is its all-time total.
CREATE VIEW all_views AS
    SELECT item, views FROM total_views
    UNION ALL SELECT no, views FROM items WHERE views > 0
    UNION ALL SELECT item, -views FROM discounted_views;
