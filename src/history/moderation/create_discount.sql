-- Discounts the remaining views of the item $1 in the hours that start at $4 and end at $5, with
-- the reason $2 at the time $3. Views are copied by minute from $6 on, so that the window `now`
-- stays exact, and by hour before that.
WITH hours AS (
    SELECT * FROM unnest($4::bigint[], $5::bigint[]) AS hours (starts_at, ends_at)
), remaining AS (
    SELECT CASE WHEN starts_at >= $6 THEN at ELSE starts_at END AS at, sum(views) AS views
    FROM net_views JOIN hours ON at >= starts_at AND at < ends_at
    WHERE item = $1 AND ((grain = 0 AND at >= $6) OR (grain = 1 AND at < $6))
    GROUP BY 1 HAVING sum(views) > 0
), discount AS (
    INSERT INTO discounts (item, reason, created_at) VALUES ($1, $2, $3) RETURNING no
), discounted AS (
    INSERT INTO discounted_views SELECT no, $1, at, views FROM discount, remaining RETURNING views
)
SELECT sum(views)::bigint FROM discounted
