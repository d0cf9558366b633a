-- Deletes the minutes before $1, the hours before $2, and other rows that have expired at the time $3.
WITH minutes AS (
    DELETE FROM minute_views WHERE at < $1
), hours AS (
    DELETE FROM hourly_views WHERE at < $2
), site AS (
    DELETE FROM site_views WHERE (grain = 0 AND at < $1) OR (grain = 1 AND at < $2)
), referrals AS (
    DELETE FROM referrals WHERE grain = 1 AND at < $2
), site_referrals AS (
    DELETE FROM site_referrals WHERE grain = 1 AND at < $2
), readings AS (
    DELETE FROM readings WHERE grain = 1 AND at < $2
), alerts AS (
    DELETE FROM alerts WHERE raised_at < $3::bigint - 30 * 86400
), alert_marks AS (
    DELETE FROM alert_marks WHERE seen_at < $3 - 30 * 86400
), stashes AS (
    DELETE FROM stashes WHERE created_at < $3 - 86400
), ranking_snapshots AS (
    DELETE FROM ranking_snapshots WHERE reusable_until < $3 - 86400
), sign_ins AS (
    DELETE FROM sign_ins WHERE expires_at < $3
), invitations AS (
    DELETE FROM invitations WHERE expires_at < $3
), receipts AS (
    DELETE FROM form_receipts WHERE expires_at < $3
)
-- Revisions are microseconds. The newest edit that is a day old is kept, since a ranker's cursor may
-- still point at it. A ranker that is further behind rebuilds its rankings.
DELETE FROM ranking_edits
WHERE (revision, item) < (
    SELECT revision, item FROM ranking_edits
    WHERE revision < extract(epoch FROM now() - interval '1 day')::bigint * 1000000
    ORDER BY revision DESC, item DESC LIMIT 1
)
