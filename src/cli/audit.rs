use super::output::print_line;
use super::storage::StorageArgs;
use crate::app::load_catalog_replica;
use crate::audit::{self, Audit};
use crate::base::error::{Error, Result};
use crate::base::signals::Signals;
use crate::catalog::Catalog;
use crate::ranking::writer::ranker;
use crate::storage::site::Site;

const MAX_DIFFERENCES_PRINTED: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// If there are differences, rebuild the rankings from Postgres and check again
    #[arg(long)]
    repair: bool,
}

pub async fn run(args: Args, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    let catalog = load_catalog_replica(&site).await?;
    let mut differences = audit_and_print(&site, &catalog).await?;
    if differences > 0 && args.repair {
        print_line("Rebuilding the rankings from Postgres.")?;
        audit::request_rebuild(&site).await?;
        ranker::catch_up_rankings(&site, &catalog, &Signals::new(site.shards.len()).into()).await?;
        differences = audit_and_print(&site, &catalog).await?;
    }
    let remedy = if args.repair { "" } else { "; --repair rebuilds the rankings from Postgres" };
    match differences {
        0 => Ok(()),
        _ => Err(Error::Conflict(format!("differences found: {differences}{remedy}").into())),
    }
}

/// Prints the audit's results, and returns the number of differences.
async fn audit_and_print(site: &Site, catalog: &Catalog) -> Result<usize> {
    let Audit { item_count, pending_item_count, differences } =
        audit::run_audit(site, catalog).await?;
    if pending_item_count > 0 {
        print_line(format!(
            "{pending_item_count} edited items were skipped, because no server has ranked them yet."
        ))?;
    }
    if differences.is_empty() {
        print_line(format!(
            "Postgres, the visit log and the rankings agree on {item_count} items."
        ))?;
    }
    differences.iter().take(MAX_DIFFERENCES_PRINTED).try_for_each(print_line)?;
    Ok(differences.len())
}
