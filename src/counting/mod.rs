//! Decides the outcome of each visit, and appends it to the visit log in Redis.
//!
//! Start at `screening.rs`, which lists the steps of a browser's visit in order. `member_visits.rs`
//! handles the visits that a backend reports. Both end in `batcher.rs`.

pub mod agent;
pub mod attribution;
mod batcher;
mod counter;
pub mod days;
pub mod diagnostics;
mod duplicate_cache;
mod member_visits;
pub mod platform;
pub mod proxies;
pub mod rate_limiter;
mod referral_limiter;
mod screening;
pub mod source;
mod tallies;
pub mod visitor;

pub use self::counter::{Counter, CountingSettings, MAX_ID_LENGTH, TallyFlushJob};
pub use self::member_visits::{MAX_BATCH, MemberVisit, check_batch_length};
pub use self::screening::PageVisit;
