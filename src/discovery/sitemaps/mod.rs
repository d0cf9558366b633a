//! Sitemaps and sitemap indexes. They list only URLs, so each listed page must be fetched.

mod crawl;
pub mod document;
mod sitemap;

pub use self::crawl::SitemapCrawlJob;
pub(super) use self::sitemap::{SITEMAP_POLL_INTERVAL, Sitemap, SitemapPages};
