//! The demo: a fictional catalogue, a generated history, and simulated visitors.

mod popularity;
mod sample_items;
mod seed;
mod visitors;

pub use self::seed::seed_site;
pub use self::visitors::TrafficJob;
