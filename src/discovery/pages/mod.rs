//! HTML pages: fetching them, extracting their metadata, and keeping their items up to date.

mod fetch;
pub mod markup;
pub mod metadata;
mod page_item;
mod prefix;
mod reader;
pub(super) mod refresh;
mod register;
mod rejection;

pub use self::prefix::Prefix;
pub(super) use self::reader::is_start_page;
pub use self::register::PageRegistrar;
pub use self::rejection::{LookupResult, RejectionReason};
