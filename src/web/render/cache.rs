//! The caches of rendered text and images. An entry is valid for one version of its source data.

use std::sync::Arc;

use bytes::Bytes;

use super::template::Template;
use crate::base::cache::VersionedCache;
use crate::catalog::images;

pub struct Caches {
    pub pages: VersionedCache<Template>,
    pub boards: VersionedCache<Bytes>,
    /// Rankings with extra fields, as JSON or as feeds.
    pub rankings: VersionedCache<Bytes>,
    /// The extra fields of one item.
    pub extra_fields: VersionedCache<Vec<serde_json::Value>>,
    pub sparklines: VersionedCache<Arc<[String]>>,
    pub sitemaps: VersionedCache<Bytes>,
    pub images: VersionedCache<images::ImageFile>,
    /// The images' contents.
    pub image_chunks: VersionedCache<Bytes>,
}

impl Default for Caches {
    fn default() -> Self {
        // Capacities are in megabytes.
        Self {
            pages: VersionedCache::new(28, Template::len),
            boards: VersionedCache::new(8, Bytes::len),
            rankings: VersionedCache::new(8, Bytes::len),
            extra_fields: VersionedCache::new(4, |values| {
                values.iter().map(|value| 32 + value.to_string().len()).sum()
            }),
            sparklines: VersionedCache::new(1, |lines| lines.iter().map(String::len).sum()),
            sitemaps: VersionedCache::new(4, Bytes::len),
            images: VersionedCache::new(1, |file| file.name.len()),
            image_chunks: VersionedCache::new(24, Bytes::len),
        }
    }
}
