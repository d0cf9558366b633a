-- Moves up to $3 rows of open_referrals to their hours and days: those from before $1, or with a value in $2.
WITH closed AS (
    DELETE FROM open_referrals
    WHERE ctid = ANY(ARRAY(SELECT ctid FROM open_referrals WHERE hour < $1 OR value = ANY($2) LIMIT $3))
    RETURNING *
)
INSERT INTO referrals AS old
SELECT item, grain, at, dimension, value, sum(views)
FROM closed, LATERAL (VALUES (1, hour), (2, day)) grains (grain, at)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3
ON CONFLICT (item, grain, at, dimension, value) DO UPDATE SET views = old.views + excluded.views
