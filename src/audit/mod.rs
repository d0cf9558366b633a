//! Checks Postgres, the visit log and the rankings against each other. An audit changes nothing, and
//! is correct under traffic: each batch of items is compared at one state of the rankings.

mod report;
mod shard;

pub use self::report::Audit;
use self::report::describe_item;
use self::shard::ShardAudit;
use crate::base::calendar::Grain;
use crate::base::error::Result;
use crate::catalog::Catalog;
use crate::history::queries::consistency::{self, ItemMismatch, SiteMismatch};
use crate::storage::site::Site;

pub async fn run_audit(site: &Site, catalog: &Catalog) -> Result<Audit> {
    let mut audit = Audit::default();
    for mismatch in consistency::find_item_mismatches(site).await? {
        let ItemMismatch { item, parts, actual, expected } = mismatch;
        let name = describe_item(catalog, item);
        audit.differences.push(format!("{name}: its {parts} add up to {actual}, not {expected}"));
    }
    for mismatch in consistency::find_site_mismatches(site).await? {
        let SiteMismatch { grain, at, value, actual, expected } = mismatch;
        let grain = Grain::from_code(grain).map_or("period", |grain| grain.into_str());
        let start = site.calendar.format_rfc3339(at);
        let origin = value.map(|value| format!(" from {value:?}")).unwrap_or_default();
        audit.differences.push(format!(
            "the site's {grain} from {start} has {actual} views{origin}, but its items have {expected}"
        ));
    }
    for (shard, log) in site.shards.iter().enumerate() {
        ShardAudit { site, catalog, shard, log, audit: &mut audit }.run().await?;
    }
    Ok(audit)
}

/// Makes every ranker discard its rankings and rebuild them from Postgres.
pub async fn request_rebuild(site: &Site) -> Result<()> {
    let query = sqlx::query!("UPDATE shards SET generation = $1", rand::random::<i64>());
    query.execute(&site.postgres.admin).await?;
    Ok(())
}
