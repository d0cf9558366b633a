//! Who is reading now. Open tabs send heartbeats, and each instance keeps a table of all readers.
//!
//! A heartbeat passes through `queue`, `stream` and `table`. No request waits for that, and none of
//! it is durable: after a loss, the next heartbeats restore the table.

mod queue;
pub mod stats;
mod stream;
pub mod table;
mod tracker;

pub use self::queue::TabState;
pub use self::tracker::{HeartbeatExchangeJob, Presence, ReaderCounts, ReadingSaveJob};
