//! The four kinds of in-memory cache. All are `quick_cache`'s, and all are bounded.
//!
//! | kind | bounded by | an entry is valid |
//! |---|---|---|
//! | [`Cache`] | entries | until it is evicted |
//! | [`ExpiringCache`] | entries | for a fixed time |
//! | [`WeightedCache`] | bytes | until it is evicted |
//! | [`VersionedCache`] | bytes | for one version of its source |

mod expiring;
mod versioned;
mod weighted;

pub use quick_cache::sync::Cache;

pub use self::expiring::ExpiringCache;
pub use self::versioned::VersionedCache;
pub use self::weighted::{WeightedCache, create_weighted_cache};
