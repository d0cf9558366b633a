use super::actor::ACTOR;
use super::output::print_line;
use super::storage::StorageArgs;
use crate::base::error::Result;
use crate::storage::site::{Site, time_zones};

#[derive(clap::Args)]
pub struct Args {
    /// The new IANA time zone, such as Asia/Seoul. If omitted, prints the current one
    zone: Option<String>,
}

pub async fn run(args: Args, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    if let Some(zone) = args.zone {
        time_zones::change_time_zone(&site, ACTOR, &zone).await?;
    }
    print_line(format_time_zone(&site))
}

pub fn format_time_zone(site: &Site) -> String {
    let (calendar, now) = (&site.calendar, site.clock.now());
    let format_change =
        |start| format!(" and from {} {}", calendar.date_at(start), calendar.zone_name_at(start));
    calendar.zone_name_at(now)
        + &calendar.next_zone_change(now).map(format_change).unwrap_or_default()
}
