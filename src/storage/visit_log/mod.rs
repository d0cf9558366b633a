//! The visit log: a Redis stream for each shard, with one entry for each batch of visits.
//! The archiver and the ranker read it independently, each with its own cursor.

mod append;
pub mod format;
mod id;
pub mod lease;
pub mod ownership;
mod stream;

pub use self::append::{Candidate, Fingerprint, TallyBatch};
pub use self::id::LogId;
pub use self::stream::{LogEntry, ReplayProgress, VisitLog, build_newer_format_error};
