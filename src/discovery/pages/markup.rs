//! Collects the HTML attributes and texts that hold a page's metadata. No tree is built, so deep
//! nesting costs no stack or memory.

use std::cell::RefCell;

use encoding_rs::Encoding;
use lol_html::html_content::Element;
use lol_html::{AsciiCompatibleEncoding, HtmlRewriter, MemorySettings, Settings, element, text};

const MAX_VALUES: usize = 2000;
const MAX_PARSER_BYTES: usize = 8 << 20;

/// Pairs of a name and a value. The name is a `meta` tag's own, or a label in angle brackets from
/// the tables below.
pub struct Markup(Vec<(String, String)>);

/// Each row has a label, a CSS selector, and the attribute that holds the value.
const ATTRIBUTE_SELECTORS: [(&str, &str, &str); 9] = [
    ("<canonical>", "link[rel~=canonical i]", "href"),
    ("<base>", "base", "href"),
    ("<feed>", "link[rel~=alternate i][type$=xml]", "href"),
    ("<time>", "article time, time[pubdate], time[itemprop=datePublished]", "datetime"),
    ("<class>", "body", "class"),
    ("<password>", "input[type=password i]", "type"),
    ("<shortlink>", "link[rel~=shortlink i]", "href"),
    ("<tag>", "script[src*='hotboard.js']", "src"),
    ("<kind>", "script[src*='hotboard.js']", "data-kind"),
];
/// Each row has a label and a CSS selector. The value is the element's text.
const TEXT_SELECTORS: [(&str, &str); 4] = [
    ("<title>", "title"),
    ("<headline>", "article h1, main h1"),
    ("<h1>", "h1"),
    ("<data>", "script[type='application/ld+json' i]"),
];

impl Markup {
    /// `charset` comes from the `Content-Type` header. A byte order mark overrides it, and without
    /// either the page's `meta` tag gives the encoding.
    pub fn parse(html: &[u8], charset: Option<&'static Encoding>) -> Self {
        let values = &RefCell::new(Vec::<(String, String)>::new());
        let push_value = move |name: &str, text: Option<String>| {
            let mut values = values.borrow_mut();
            if let Some(text) = text.filter(|_| values.len() < MAX_VALUES) {
                values.push((name.to_lowercase(), text));
            }
            Ok(())
        };
        let mut settings = Settings::new().append_element_content_handler(element!(
            "meta",
            move |meta: &mut Element<'_, '_>| {
                let name = ["property", "name", "itemprop"]
                    .iter()
                    .find_map(|attribute| meta.get_attribute(attribute));
                push_value(
                    name.unwrap_or_default().trim_start_matches('<'),
                    meta.get_attribute("content"),
                )
            }
        ));
        for (name, selector, attribute) in ATTRIBUTE_SELECTORS {
            settings =
                settings.append_element_content_handler(element!(selector, move |tag| push_value(
                    name,
                    tag.get_attribute(attribute)
                )));
        }
        for (name, selector) in TEXT_SELECTORS {
            let start_value = element!(selector, move |_| push_value(name, Some(String::new())));
            let append_text = text!(selector, move |chunk| {
                // The open element's value is among the last few, since these elements rarely nest.
                if let Some((_, text)) =
                    values.borrow_mut().iter_mut().rev().take(8).find(|(key, _)| key == name)
                {
                    text.push_str(chunk.as_str());
                }
                Ok(())
            });
            settings = settings
                .append_element_content_handler(start_value)
                .append_element_content_handler(append_text);
        }

        let declared_encoding = Encoding::for_bom(html).map(|(encoding, _)| encoding).or(charset);
        let decoded = declared_encoding.map(|encoding| encoding.decode(html).0);
        let settings = settings
            .with_strict(false)
            .with_encoding(AsciiCompatibleEncoding::utf_8())
            .with_adjust_charset_on_meta_tag(declared_encoding.is_none())
            .with_memory_settings(
                MemorySettings::new().with_max_allowed_memory_usage(MAX_PARSER_BYTES),
            );
        let mut parser = HtmlRewriter::new(settings, |_: &[u8]| {});
        // If the parser reaches its memory limit, the values collected so far are used.
        let _ = parser
            .write(decoded.as_deref().map_or(html, str::as_bytes))
            .and_then(|()| parser.end());
        Self(values.take())
    }

    /// The values named `name`, without normalization.
    pub fn list_raw_values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }

    pub fn list_values(&self, name: &str) -> impl Iterator<Item = String> {
        self.list_raw_values(name).filter_map(normalize_text)
    }

    /// The first non-empty value of the first of `names` that has one.
    pub fn find_value(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.list_values(name).next())
    }
}

/// Decodes entities, removes NULs and collapses whitespace. Returns `None` if the result is empty.
pub fn normalize_text(text: &str) -> Option<String> {
    let text = html_escape::decode_html_entities(text).replace('\0', "");
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}
