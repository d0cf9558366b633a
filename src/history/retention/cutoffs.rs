//! The earliest minute and hour that are retained.

use crate::base::calendar::Grain;
use crate::base::clock::{DAY, HOUR, Time};
use crate::storage::site::Site;

pub const HOUR_RETENTION_DAYS: i64 = 800;
const MINUTE_RETENTION: i64 = 72 * HOUR;

/// Minutes are pruned by whole hours, so that the remaining ones always add up to their hour.
pub fn get_minute_cutoff(site: &Site) -> Time {
    site.calendar.hour_at(site.clock.now() - MINUTE_RETENTION).start
}

pub fn get_hour_cutoff(site: &Site) -> Time {
    site.calendar.day_at(site.clock.now() - HOUR_RETENTION_DAYS * DAY).start
}

pub fn get_cutoff(site: &Site, grain: Grain) -> Time {
    match grain {
        Grain::Minute => get_minute_cutoff(site),
        Grain::Hour => get_hour_cutoff(site),
        Grain::Day => Time::MIN,
    }
}
