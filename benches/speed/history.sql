-- Makes up $2 days of history that end at the midnight $1, for $3 items. Each hour has views of
-- 500 items drawn from a long tail, which gives a day some 5,000 different ones. In the last three
-- days, whose minutes are kept, an hour's views are all in its first minute.
WITH hours AS (
  SELECT at, at - (at - $1 + $2 * 86400) % 86400 AS day, item, sum(1 + 2000 / item)::bigint AS views
  FROM (
    SELECT at, floor(power($3::float8, random()))::int AS item
    FROM generate_series($1::bigint - $2::bigint * 86400, $1 - 3600, 3600) at, generate_series(1, 500)
  ) draws
  GROUP BY at, item
), minutes_saved AS (
  INSERT INTO minute_views SELECT item, at, views FROM hours WHERE at >= $1 - 3 * 86400
), hours_saved AS (
  INSERT INTO hourly_views
  SELECT item, at, views, 0, 0, 0, 0, 0, views, 0, 0, 0, 0, 0 FROM hours ORDER BY at, item
), days_saved AS (
  INSERT INTO daily_views
  SELECT item, day, sum(views), 0, 0, 0, 0, 0, sum(views), 0, 0, 0, 0, 0
  FROM hours GROUP BY day, item ORDER BY day, item
), site_saved AS (
  INSERT INTO site_views
  SELECT 0, at, 'article', 5, sum(views) FROM hours WHERE at >= $1 - 3 * 86400 GROUP BY at
  UNION ALL
  SELECT 1, at, 'article', 5, sum(views) FROM hours GROUP BY at
  UNION ALL
  SELECT 2, day, 'article', 5, sum(views) FROM hours GROUP BY day
)
INSERT INTO total_views SELECT item, sum(views) FROM hours GROUP BY item
