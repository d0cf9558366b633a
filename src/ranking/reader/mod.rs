//! Boards and totals: live ones from Redis, and historical ones from Postgres. Start at `boards.rs`.

mod backlog;
pub mod board;
pub mod boards;
pub mod facets;
pub mod historical;
mod live;
pub mod period;
mod previous_ranks;
pub mod query;
mod refresh_throttle;
pub mod rising;
mod score_source;
pub mod snapshots;
mod top;
pub mod totals;
