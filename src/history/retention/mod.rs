//! Deletes expired rows. Daily rows and totals never expire.

mod cutoffs;
mod job;
pub mod referrals;

pub use self::cutoffs::{HOUR_RETENTION_DAYS, get_cutoff, get_hour_cutoff, get_minute_cutoff};
pub use self::job::{RetentionJob, prune_expired_rows};
