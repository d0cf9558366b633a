//! Uploaded images. They are stored in Postgres, so every instance and every backup has them.

mod file;
pub mod scale;
mod store;

pub use self::file::ImageFile;
pub use self::scale::WIDTHS;
pub use self::store::{ImageScalingJob, PATH_PREFIX, store_image};
