//! Renders an item's Markdown body as HTML.

use html_escape::encode_text;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};
use url::{ParseError, Url};

use crate::base::error::Result;
use crate::base::workers;

/// Markup that is nested deeper keeps only its text, because browsers stall on thousands of levels.
const MAX_DEPTH: usize = 32;
/// Tables are not parsed in a body that could produce more cells than this.
const MAX_CELLS: usize = 200_000;
/// A body with a longer paragraph is shown as plain text. After an unclosed link title, the parser
/// takes quadratic time in the paragraph's lines.
const MAX_PARAGRAPH_LINES: usize = 1000;
/// A body up to this size is rendered inline, which takes less time than starting a thread.
const MAX_INLINE_BYTES: usize = 2000;
const SAFE_SCHEMES: [&str; 8] = ["http", "https", "mailto", "tel", "sms", "geo", "ftp", "webcal"];

/// [`render_markdown`] for a body of any length.
pub async fn render_body(markdown: Option<String>) -> Result<Option<String>> {
    match markdown {
        Some(long) if long.len() > MAX_INLINE_BYTES => {
            workers::MARKDOWN.run(move |_| Some(render_markdown(&long))).await
        }
        short => Ok(short.as_deref().map(render_markdown)),
    }
}

/// Markdown as safe HTML. HTML inside it is shown as text, and so is a `javascript:` link. No
/// sanitiser follows, because sanitisers take quadratic time on some inputs.
pub fn render_markdown(markdown: &str) -> String {
    // For each tag that is open, whether it was kept.
    let mut open_tags = Vec::new();
    let is_kept = |event: &Event<'_>| match event {
        Event::Start(tag) => {
            let is_kept = open_tags.len() < MAX_DEPTH && has_safe_destination(tag);
            open_tags.push(is_kept);
            is_kept
        }
        Event::End(_) => open_tags.pop() == Some(true),
        _ => true,
    };
    let mut options = Options::ENABLE_STRIKETHROUGH;
    options.set(Options::ENABLE_TABLES, estimate_cell_count(markdown) <= MAX_CELLS);
    let (line_ends, mut is_too_long) = (find_line_ends(markdown), false);
    // The parser emits a paragraph's start event before it parses the content.
    let events =
        Parser::new_ext(markdown, options).into_offset_iter().map_while(|(event, range)| {
            if let Event::Start(Tag::Paragraph | Tag::Item | Tag::Heading { .. }) = event {
                let line_at = |offset| line_ends.partition_point(|&end| end < offset);
                is_too_long = line_at(range.end) - line_at(range.start) > MAX_PARAGRAPH_LINES;
            }
            (!is_too_long).then_some(event)
        });
    let mut rendered = String::new();
    html::push_html(&mut rendered, events.filter(is_kept).map(sanitize_event));
    if is_too_long {
        return format!(r#"<p class="whitespace-pre-line">{}</p>"#, encode_text(markdown));
    }
    // Every `<` in the source is escaped, so this matches only links.
    rendered.replace("<a href=", r#"<a rel="noopener noreferrer" href="#)
}

fn find_line_ends(markdown: &str) -> Vec<usize> {
    let ends = markdown.match_indices(['\n', '\r']).map(|(offset, _)| offset);
    ends.filter(|&offset| !markdown[offset..].starts_with("\r\n")).collect()
}

/// An upper bound. The parser pads a table's short rows, so a few kilobytes can produce a quadratic
/// number of cells.
fn estimate_cell_count(markdown: &str) -> usize {
    let estimate_block = |block: &str| {
        let lines = || block.split(['\n', '\r']);
        lines().map(|line| line.matches('|').count()).max().unwrap_or(0) * lines().count()
    };
    markdown.split("\n\n").map(estimate_block).sum()
}

fn has_safe_destination(tag: &Tag<'_>) -> bool {
    let (Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = tag else { return true };
    match Url::parse(dest_url) {
        Ok(url) => SAFE_SCHEMES.contains(&url.scheme()),
        Err(error) => error == ParseError::RelativeUrlWithoutBase,
    }
}

fn sanitize_event(event: Event<'_>) -> Event<'_> {
    // The page's title is its only first-level heading.
    let demote = |level: HeadingLevel| level.max(HeadingLevel::H2);
    match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        // A fenced block's language would become a CSS class.
        Event::Start(Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
            level: demote(level),
            id: None,
            classes: vec![],
            attrs: vec![],
        }),
        Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(demote(level))),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::render_markdown;

    #[test]
    fn script_urls_are_removed_from_links_and_images() {
        let urls = [
            "javascript:alert(1)",
            "JaVaScRiPt:alert(1)",
            "<  javascript:alert(1)>",
            "java&#9;script:alert(1)",
            "&#1;javascript&colon;alert(1)",
            "javascript://[/%0aalert(1)",
            "data:text/html,x",
            "vbscript:x",
        ];
        for url in urls {
            let markdown = format!("[a]({url}) ![b]({url}) [c]\n\n[c]: {url}");
            assert_eq!(render_markdown(&markdown), "<p>a b c</p>\n", "{url}");
        }
        assert_eq!(render_markdown("<javascript:alert(1)>"), "<p>javascript:alert(1)</p>\n");
    }

    #[test]
    fn table_output_is_bounded() {
        let table = format!("{}\n{}\n{}\n", "a|".repeat(300), "-|".repeat(300), "b\n".repeat(300));
        assert!(render_markdown(&table).contains("<td>b</td>"));
        assert!(render_markdown(&table.repeat(20)).len() < 100_000);
    }

    #[test]
    fn a_long_paragraph_is_plain_text_in_any_container() {
        for (before, after) in [("", ""), ("> ", ""), ("- ", ""), ("> 1. ", ""), ("", "===")] {
            for line_end in ["\n", "\r", "\r\n"] {
                let body = |lines| {
                    let lines = format!("*b*{line_end}").repeat(lines);
                    render_markdown(&format!("{before}[a](/e \"<i>{lines}{after}"))
                };
                assert!(body(990).contains("<em>b</em>"));
                assert!(body(1010).contains("&lt;i&gt;*b*"), "{before:?} {line_end:?} {after:?}");
            }
        }
    }

    #[test]
    fn raw_html_attributes_and_classes_are_escaped() {
        let cases = [
            (
                "<!--placeholder board--><img src=x>",
                "<p>&lt;!--placeholder board--&gt;&lt;img src=x&gt;</p>\n",
            ),
            ("```a\tfixed\nb\n```", "<pre><code>b\n</code></pre>\n"),
            (
                r#"![<a href=" x](/p"q '"')"#,
                "<p><img src=\"/p%22q\" alt=\"&lt;a href=&quot; x\" title=\"&quot;\" /></p>\n",
            ),
            ("[a](/b)", "<p><a rel=\"noopener noreferrer\" href=\"/b\">a</a></p>\n"),
        ];
        for (markdown, html) in cases {
            assert_eq!(render_markdown(markdown), html);
        }
    }
}
