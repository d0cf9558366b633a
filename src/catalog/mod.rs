//! The catalogue: kinds, and the items that can be viewed.
//!
//! Each line imports only from the lines below it:
//!
//! ```text
//! editing/  lists/  item_loader.rs   writes; search and paging; batched reads
//! index/  item.rs  images/           the in-memory replica; complete items; uploads
//! schema/  score.rs  edit_id.rs      kinds, fields and validation; value types
//! ```

mod edit_id;
pub mod editing;
pub mod images;
pub mod index;
pub mod item;
mod item_loader;
pub mod lists;
pub mod schema;
mod score;

pub use self::edit_id::EditId;
pub use self::index::Catalog;
pub use self::item::Item;
pub use self::item_loader::ItemLoader;
pub use self::score::Score;
