//! Rankings in Redis: `writer` keeps the sorted sets up to date with the visit log, and `reader`
//! builds boards from them.

pub mod expected_scores;
pub mod reader;
pub mod score_query;
pub mod state;
pub mod windows;
pub mod writer;
