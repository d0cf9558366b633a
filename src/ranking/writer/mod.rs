//! The ranker, which adds the visit log to the rankings and repairs them from Postgres.
//!
//! Start at `ranker.rs`. Each of the other files adds one step of a pass to its `Ranker`.

mod apply_log;
mod expire;
pub mod ranker;
mod rebuild;
mod recompute;
mod sweep;
mod tasks;
mod write_batch;
