//! Fetches registered pages again, to detect changes, moves and removals.

use url::Url;

use super::page_item::{ACTOR, MIN_REFRESH_INTERVAL, parse_published_at, update_page_item};
use super::prefix::Prefix;
use super::register::PageRegistrar;
use super::rejection::RejectionReason;
use crate::base::clock::{DAY, HOUR};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::catalog::editing::hiding;
use crate::catalog::item::{self, Item};
use crate::catalog::schema::PageUrl;
use crate::discovery::discovered_item;
use crate::storage::site::Site;

/// For a page with views in the last week.
const MAX_ACTIVE_REFRESH_INTERVAL: i64 = 6 * HOUR;
const MAX_IDLE_REFRESH_INTERVAL: i64 = 7 * DAY;
/// A page must be missing for this long before its item is hidden.
const MISSING_GRACE_PERIOD: i64 = DAY;
/// Stored as the item's `hidden_reason`. Only an item with this reason is unhidden automatically.
const GONE_REASON: &str = "404, 410, noindex";

/// Refreshes the page that has been due the longest. Returns whether any page was due.
pub async fn refresh_next_page(registrar: &PageRegistrar, prefixes: &[Prefix]) -> Result<bool> {
    let PageRegistrar { site, catalog, reader } = registrar;
    let claim_page = sqlx::query_file!(
        "src/discovery/pages/due.sql",
        site.clock.now(),
        MIN_REFRESH_INTERVAL,
        MAX_ACTIVE_REFRESH_INTERVAL,
        MAX_IDLE_REFRESH_INTERVAL,
    );
    let Some(due) = claim_page.fetch_optional(&site.postgres.background).await? else {
        return Ok(false);
    };
    let Some(item) = item::find_by_number(&site.postgres.background, due.item.into()).await? else {
        return Ok(true);
    };
    let schema = catalog.kinds().get_or_default(due.kind.parse().map_err(Error::Setup)?);
    let (kind, raw_url) = (schema.kind, item.url.as_deref().unwrap_or_default());
    let (Ok(url), Some(old_url)) = (Url::parse(raw_url), PageUrl::parse(raw_url)) else {
        return Ok(true);
    };

    match reader.read(prefixes, kind, &url).await {
        Ok(page) if page.normalized_url.canonical_key() == old_url.canonical_key() => {
            update_page_item(site, &schema, item.no, &page).await?;
            if due.is_gone && item.hidden_reason.as_deref() == Some(GONE_REASON) {
                hiding::set_item_hidden(site, ACTOR, kind, &item.id, None, None).await?;
            }
        }
        Ok(page)
            if page.is_plausible_move_from(
                &due.title,
                &old_url,
                parse_published_at(site, &page) == item.published_at,
            ) =>
        {
            let new_url = page.url.as_str();
            discovered_item::apply_url_change(site, catalog, ACTOR, (kind, item.no), new_url)
                .await?;
        }
        Ok(_) | Err(RejectionReason::Missing | RejectionReason::NoIndex) if !due.is_gone => {
            record_missing_page(site, kind, &item).await?
        }
        _ => {}
    }
    Ok(true)
}

/// Hides `item` after [`MISSING_GRACE_PERIOD`]. If there are other pages, one of them must have
/// been fetched since this one went missing: otherwise the whole site is probably unavailable.
async fn record_missing_page(site: &Site, kind: Kind, item: &Item) -> Result<()> {
    let is_gone = sqlx::query_scalar!(
        "UPDATE pages SET missing_since = coalesce(missing_since, $2), is_gone = coalesce(
             missing_since <= $2::bigint - $3 AND missing_since <= ALL (
                 SELECT max(seen_at) FROM pages WHERE item <> $1 HAVING count(*) > 0
             ), false)
         WHERE item = $1 RETURNING is_gone",
        item.no as ItemNo,
        site.clock.now(),
        MISSING_GRACE_PERIOD,
    );
    if is_gone.fetch_one(&site.postgres.background).await? && !item.hidden {
        hiding::set_item_hidden(site, ACTOR, kind, &item.id, Some(GONE_REASON), None).await?;
    }
    Ok(())
}
