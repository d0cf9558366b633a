//! Query parameters that the API, the pages and the streams share.

pub mod filter;
pub mod listing;
pub mod ranking;
