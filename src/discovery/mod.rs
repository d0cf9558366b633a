//! Everything that fetches from the owner's site. [`Discovery`] is the entry point.
//!
//! | module | input | result |
//! |---|---|---|
//! | `pages` | the HTML page at a visited URL | an item, which is refreshed periodically |
//! | `feeds` | RSS or Atom | an article for each entry |
//! | `sitemaps` | a sitemap or a sitemap index | URLs for `pages` to register |

mod discovered_item;
mod download;
mod feed_poller;
pub mod feeds;
pub mod html_text;
mod miss_limiter;
pub mod pages;
mod refresh_job;
mod service;
pub mod sitemaps;
mod xml_text;

pub use self::feed_poller::{Feed, PollStatus};
pub use self::refresh_job::PageRefreshJob;
pub use self::service::Discovery;
