//! Reads the saved views for charts, reports, rankings, exports and the audit.

mod breakdown;
pub mod buckets;
pub mod consistency;
pub mod item_sums;
pub mod readings;
pub mod referrals;
mod report;
mod series;
pub mod spikes;
mod subject;
pub mod windows;

pub use self::breakdown::{Breakdown, load_breakdown};
pub use self::report::{Report, begin_snapshot, load_report};
pub use self::series::{Series, count_imported_views, load_item_series, load_series};
pub use self::subject::Subject;
