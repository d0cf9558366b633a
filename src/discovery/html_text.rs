//! Converts HTML to plain text.

use lol_html::html_content::TextType;
use lol_html::{RewriteStrSettings, doc_text, rewrite_str};

/// Drops tags, scripts and styles. No tree is built, so deep nesting costs no stack or memory.
pub fn extract_text(html: &str) -> String {
    let mut text = String::new();
    let collect_text = doc_text!(|chunk| {
        if !matches!(chunk.text_type(), TextType::ScriptData | TextType::RawText) {
            text.push_str(chunk.as_str());
        }
        Ok(())
    });
    let settings =
        RewriteStrSettings::new().with_strict(false).append_document_content_handler(collect_text);
    rewrite_str(html, settings)
        .expect("the parser is lenient and has no memory limit, and the handler never fails");
    html_escape::decode_html_entities(&text).into_owned()
}
