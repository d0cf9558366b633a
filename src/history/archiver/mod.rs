//! The archiver saves the visit log to Postgres. The rows and its cursor change in one transaction,
//! so an entry is saved exactly once, however often a batch is interrupted or repeated.

mod archive;
mod job;
mod lock;
mod referrals;
pub mod sums;

pub use self::archive::{archive_all_shards, archive_shard};
pub use self::job::{Archiver, ArchiverJob};
pub use self::lock::ShardLock;
