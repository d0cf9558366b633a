//! From components to HTML: page context, caching and formatting.

pub mod cache;
pub mod format;
pub mod markdown;
pub mod page;
pub mod template;
