-- Subtracts the item $1, of the kind $2, from the site's sums. Its own rows are kept, since they
-- tell the rankers which scores to remove.
WITH referrals AS (
    INSERT INTO site_referrals AS old
    SELECT grain, at, dimension, value, $2, -sum(views) FROM item_referrals WHERE item = $1
    GROUP BY 1, 2, 3, 4
    ON CONFLICT (grain, at, dimension, value, kind) DO UPDATE SET views = old.views + excluded.views
)
INSERT INTO site_views AS old
SELECT grain, at, $2, result, -count FROM item_counts WHERE item = $1
ON CONFLICT (grain, at, kind, result) DO UPDATE SET count = old.count + excluded.count
