//! Static assets, generated covers and uploaded images.

pub mod asset_routes;
pub mod assets;
pub mod covers;
pub mod images;
mod memory_directory;
