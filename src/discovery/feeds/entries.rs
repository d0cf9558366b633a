//! Parses a feed's entries into articles.

use std::collections::{HashMap, HashSet};

use encoding_rs::Encoding;
use feedparser_rs::{ParseOptions, TextType};
use sha2::{Digest, Sha256};
use url::Url;

use super::article::Article;
use super::split::{RawEntry, invalid_feed_error, split_entries};
use crate::base::error::Result;
use crate::catalog::schema::PageUrl;
use crate::discovery::download::MAX_FEED_BYTES;
use crate::discovery::html_text::extract_text;

#[derive(Default)]
pub struct ParsedFeed {
    /// In the feed's order, without duplicates.
    pub articles: Vec<Article>,
    /// The error message of the first entry that was skipped.
    pub first_error: Option<String>,
}

/// `feed_url` is the base of relative links. `charset` comes from the `Content-Type` header, and
/// overrides the XML declaration.
pub fn parse_feed(
    content: &[u8],
    feed_url: &Url,
    charset: Option<&'static Encoding>,
) -> Result<ParsedFeed> {
    let (mut parsed, mut ids, mut text_bytes) = (ParsedFeed::default(), HashSet::new(), 0);
    let decoded = charset.map(|charset| charset.decode(content).0);
    let result = split_entries(
        decoded.as_deref().map_or(content, str::as_bytes),
        decoded.is_some(),
        |raw_entry| {
            match raw_entry.and_then(|raw_entry| parse_entry(raw_entry, Some(feed_url))) {
                Ok(Some(article)) if ids.insert(article.id.clone()) => {
                    text_bytes += article.text_bytes();
                    parsed.articles.push(article);
                }
                Ok(_) => {}
                Err(error) => drop(parsed.first_error.get_or_insert(error)),
            }
            // Resolving a relative link copies its base, so a long base could exhaust the memory.
            match text_bytes > 2 * MAX_FEED_BYTES {
                true => {
                    Err(invalid_feed_error("the resolved links exceed twice the feed size limit"))
                }
                false => Ok(true),
            }
        },
    );
    match result {
        Err(error) if parsed.articles.is_empty() => return Err(error),
        Err(error) => {
            parsed.first_error = Some(format!("{error}; all later entries were skipped too"))
        }
        Ok(()) => {}
    }
    // A GUID that several entries share identifies none of them.
    let mut guid_counts = HashMap::<_, usize>::new();
    for article in &parsed.articles {
        *guid_counts.entry(article.guid.clone()).or_default() += 1;
    }
    for article in &mut parsed.articles {
        if guid_counts[&article.guid] > 1 {
            article.guid = None;
        }
    }
    Ok(parsed)
}

/// Returns `None` for an entry that is not an article: one without a title, or a WordPress export's
/// attachment, menu item or trashed post.
pub fn parse_entry(raw_entry: RawEntry, feed_url: Option<&Url>) -> Result<Option<Article>, String> {
    let [original_link, status, post_type] =
        raw_entry.extension_texts.each_ref().map(|text| text.trim());
    let is_exported = !post_type.is_empty();
    if is_exported
        && (!["post", "page"].contains(&post_type) || ["trash", "auto-draft"].contains(&status))
    {
        return Ok(None);
    }
    let options = ParseOptions { resolve_relative_uris: false, ..ParseOptions::permissive() };
    let feed =
        std::panic::catch_unwind(|| feedparser_rs::parse_with_options(&raw_entry.xml, &options));
    let feed = feed
        .map_err(|_| "the feed parser panicked on one of the entry's values")?
        .map_err(|error| error.to_string())?;
    let entry = feed
        .entries
        .first()
        .ok_or_else(|| feed.bozo_exception.clone().unwrap_or("the entry is invalid".into()))?;
    let Some(title) = entry.title.as_deref().filter(|title| !title.trim().is_empty()) else {
        return Ok(None);
    };

    let link_candidates = [
        Some(original_link),
        entry.link.as_deref(),
        entry.id.as_deref().filter(|id| id.starts_with("http")),
    ];
    let link = link_candidates
        .into_iter()
        .flatten()
        .map(str::trim)
        .find(|link| !link.is_empty())
        .ok_or("the entry has no link")?;
    let resolve_link =
        |base: Option<Url>, link: &str| Url::options().base_url(base.as_ref()).parse(link).ok();
    let base =
        raw_entry.base_urls.iter().fold(feed_url.cloned(), |base, link| resolve_link(base, link));
    let url = resolve_link(base, link).map(String::from);
    let id = url.as_deref().and_then(PageUrl::derive_item_id);
    let (url, id) = url
        .zip(id)
        .ok_or_else(|| format!("the entry's link {link:.200?} is not an HTTP(S) URL"))?;

    let is_html =
        entry.title_detail.as_ref().is_some_and(|title| title.content_type != TextType::Text);
    let title = if is_html { extract_text(title) } else { decode_entities(title) };
    let group = entry.tags.first().map(|tag| tag.label.as_deref().unwrap_or(&tag.term));
    let author = entry
        .author_detail
        .as_ref()
        .and_then(|author| author.name.as_deref())
        .or(entry.author.as_deref());
    let is_draft = is_exported && status != "publish";
    let published = entry.published_str.clone().or(entry.updated_str.clone());
    Ok(Some(Article {
        id,
        guid: entry.id.as_deref().map(|guid| Sha256::digest(guid.trim())[..16].into()),
        url,
        title: strip_nul(&title),
        group: strip_nul(&decode_entities(group.unwrap_or_default())),
        author: strip_nul(&decode_entities(author.unwrap_or_default())),
        // WordPress dates a draft in the year -1.
        published: published.filter(|_| !is_draft).unwrap_or_default(),
        is_draft,
    }))
}

/// RSS does not specify whether a text is HTML, and blogs write HTML entities in it.
fn decode_entities(text: &str) -> String {
    html_escape::decode_html_entities(text).into()
}

/// Postgres cannot store a NUL. Unlike in an import, no user is present to remove it.
fn strip_nul(text: &str) -> String {
    text.replace('\0', "")
}
