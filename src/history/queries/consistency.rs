//! Finds stored sums that differ from their parts. Each function returns only the mismatches.

use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::history::retention::{get_hour_cutoff, get_minute_cutoff};
use crate::storage::site::Site;

/// An item whose rows of one grain do not add up to its next coarser rows.
pub struct ItemMismatch {
    pub item: ItemNo,
    /// `minutes`, `hours` or `days`.
    pub parts: String,
    pub actual: i64,
    pub expected: i64,
}

/// A bucket in which the site's views differ from the sum of its items' views.
pub struct SiteMismatch {
    pub grain: i16,
    pub at: Time,
    /// The referrer or campaign tag, or `None` for all views.
    pub value: Option<String>,
    pub actual: i64,
    pub expected: i64,
}

pub async fn find_item_mismatches(site: &Site) -> Result<Vec<ItemMismatch>> {
    let query = sqlx::query_file_as!(
        ItemMismatch,
        "src/history/queries/item_mismatches.sql",
        get_minute_cutoff(site),
        get_hour_cutoff(site),
    );
    Ok(query.fetch_all(&site.postgres.admin).await?)
}

pub async fn find_site_mismatches(site: &Site) -> Result<Vec<SiteMismatch>> {
    let (minute_cutoff, hour_cutoff) = (get_minute_cutoff(site), get_hour_cutoff(site));
    let views = sqlx::query_file_as!(
        SiteMismatch,
        "src/history/queries/site_mismatches.sql",
        minute_cutoff,
        hour_cutoff,
    );
    let referrals = sqlx::query_file_as!(
        SiteMismatch,
        "src/history/queries/referral_mismatches.sql",
        hour_cutoff,
    );
    let mut mismatches = views.fetch_all(&site.postgres.admin).await?;
    mismatches.extend(referrals.fetch_all(&site.postgres.admin).await?);
    Ok(mismatches)
}
