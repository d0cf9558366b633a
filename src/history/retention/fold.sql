-- In the bucket of the grain $1 at $2, adds the values $5 of the dimension $3 to the value $4. The
-- site and its items fold the same values, so their sums stay equal.
WITH from_items AS (
    DELETE FROM referrals
    WHERE (grain, at, dimension) = ($1, $2, $3) AND value = ANY($5)
    RETURNING item, views
), items_folded AS (
    INSERT INTO referrals AS old SELECT item, $1, $2, $3, $4, sum(views) FROM from_items GROUP BY item
    ON CONFLICT (item, grain, at, dimension, value) DO UPDATE SET views = old.views + excluded.views
), from_site AS (
    DELETE FROM site_referrals
    WHERE (grain, at, dimension) = ($1, $2, $3) AND value = ANY($5)
    RETURNING kind, views
)
INSERT INTO site_referrals AS old SELECT $1, $2, $3, $4, kind, sum(views) FROM from_site GROUP BY kind
ON CONFLICT (grain, at, dimension, value, kind) DO UPDATE SET views = old.views + excluded.views
