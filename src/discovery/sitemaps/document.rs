//! Parses one sitemap file, which may be gzipped.
//!
//! It reads quick-xml's events and does not deserialize, so that a truncated file or an undeclared
//! entity loses no other entries, and so that the number of entries is bounded.

use std::io::Read;
use std::sync::Arc;

use flate2::bufread::GzDecoder;
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::base::error::{Error, Result};
use crate::base::workers;
use crate::discovery::download::{Download, MAX_FEED_BYTES};
use crate::discovery::xml_text::get_event_text;

/// For one file, and for all the sitemaps of an index together.
pub(super) const MAX_PAGES: usize = 200_000;

#[derive(Default)]
pub struct SitemapDocument {
    /// Whether `entries` are sitemaps and not pages.
    pub(super) is_index: bool,
    pub(super) entries: Vec<SitemapEntry>,
}

pub(super) struct SitemapEntry {
    pub url: Arc<str>,
    /// The text of `<lastmod>`, or empty. It is only compared for equality.
    pub last_modified: String,
}

/// Runs [`parse_sitemap`] on a worker thread.
pub async fn parse_on_worker(download: Arc<Download>) -> Result<Option<SitemapDocument>> {
    workers::FEEDS.run(move |_| parse_sitemap(&download.content)).await?
}

/// `None` if `content` is neither a sitemap nor a sitemap index.
pub fn parse_sitemap(content: &[u8]) -> Result<Option<SitemapDocument>> {
    let (decoder, mut decompressed) = (GzDecoder::new(content), Vec::new());
    let content = if decoder.header().is_some() {
        decoder.take(MAX_FEED_BYTES as u64).read_to_end(&mut decompressed)?;
        &decompressed
    } else {
        content
    };
    // The sitemap protocol allows only UTF-8.
    parse_xml(&String::from_utf8_lossy(content))
}

fn parse_xml(xml: &str) -> Result<Option<SitemapDocument>> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().allow_dangling_amp = true;
    let (mut document, mut depth) = (None::<SitemapDocument>, 0);
    // The texts of the current entry's `<loc>` and `<lastmod>`, and the index of the open one.
    let (mut field_texts, mut open_field) = (<[String; 2]>::default(), None);
    loop {
        let event = match reader.read_event() {
            Ok(Event::Eof) => return Ok(document),
            Ok(event) => event,
            Err(_) if document.is_none() => return Ok(None),
            Err(cause) => {
                let message = format!("invalid XML in a sitemap: {:.300}", cause.to_string());
                return Err(Error::Invalid(message.into()));
            }
        };
        match &event {
            Event::Start(tag) => {
                depth += 1;
                match (depth, tag.local_name().as_ref()) {
                    (1, root @ ("urlset" | "sitemapindex")) => {
                        let is_index = root == "sitemapindex";
                        document = Some(SitemapDocument { is_index, entries: Vec::new() });
                    }
                    (1, _) => return Ok(None),
                    (3, name) => {
                        open_field = ["loc", "lastmod"].iter().position(|&field| field == name);
                    }
                    _ => {}
                }
            }
            Event::End(_) => {
                (depth, open_field) = (depth - 1, None);
                if let Some(SitemapDocument { entries, .. }) = &mut document
                    && depth == 1
                    && entries.len() < MAX_PAGES
                {
                    let [url, last_modified] = std::mem::take(&mut field_texts);
                    entries.push(SitemapEntry { url: url.trim().into(), last_modified });
                }
            }
            other => {
                if let Some(index) = open_field {
                    field_texts[index] += &get_event_text(other);
                }
            }
        }
    }
}
