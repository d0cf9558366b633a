//! The text format of tags and aliases: comma-separated, with CSV quoting for an element that
//! contains a comma or a quote.

use std::borrow::Cow;

use regex::regex;

use super::json_text::json_to_text;

pub const MAX_TAGS: usize = 50;
pub const MAX_LENGTH: usize = 200;

pub fn split_list(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let (mut without_quotes, mut with_quotes) = (None, None);
    // The regex is much slower than `str::split`, and most lists contain no quotes.
    match text.contains('"') {
        false => without_quotes = Some(text.split([',', '\n']).map(|tag| tag.trim().into())),
        true => {
            // A quoted element in group 1, or an unquoted one in group 2.
            let pattern = regex!(r#"\s*(?:"((?:[^"]|"")*)"\s*(?:[,\n]|$)|([^,\n]+))"#);
            with_quotes = Some(pattern.captures_iter(text).map(|captures| match captures.get(1) {
                Some(quoted) => quoted.as_str().trim().replace("\"\"", "\"").into(),
                None => captures.get_match().as_str().trim().into(),
            }));
        }
    }
    let tags = without_quotes.into_iter().flatten().chain(with_quotes.into_iter().flatten());
    tags.filter(|tag: &Cow<'_, str>| !tag.is_empty())
}

pub fn join_list(tags: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    for tag in tags {
        text += if text.is_empty() { "" } else { ", " };
        match tag.as_ref() {
            tag if tag.contains([',', '"']) => text += &format!("\"{}\"", tag.replace('"', "\"\"")),
            tag => text += tag,
        }
    }
    text
}

/// Converts a JSON array of tags to the text format. Each element is a scalar, or an object with a
/// `name` as in blog exports. Returns `None` for any other element.
pub fn from_json(list: &[serde_json::Value]) -> Option<String> {
    let names = list.iter().map(|tag| tag.get("name").unwrap_or(tag));
    let names =
        names.map(|name| (!name.is_object() && !name.is_array()).then(|| json_to_text(name)));
    names.collect::<Option<Vec<_>>>().map(join_list)
}
