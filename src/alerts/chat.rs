//! The request bodies for Slack's and Discord's incoming webhooks.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use url::Url;

/// Even with every character escaped, this fits Discord's limit of 256 for an embed's title.
const MAX_TITLE_LENGTH: usize = 120;
/// Discord rejects a message with a longer link.
const MAX_LINK_BYTES: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum ChatService {
    Slack,
    Discord,
}

pub struct ChatLine {
    pub title: String,
    pub link: String,
    pub detail: String,
}

impl ChatService {
    /// Matches the path only, since each service has several hosts.
    pub fn from_url(url: &Url) -> Option<Self> {
        static PATHS: LazyLock<[(Regex, ChatService); 2]> = LazyLock::new(|| {
            let slack = r"^/services/[TE][A-Z0-9]+/B[A-Z0-9]+/[^/]+/?$";
            let discord = r"^/api(/v\d+)?/webhooks/\d{15,}/[^/]+/?$";
            [(slack, ChatService::Slack), (discord, ChatService::Discord)]
                .map(|(path, chat)| (Regex::new(path).expect("the pattern is valid"), chat))
        });
        PATHS.iter().find(|(path, _)| path.is_match(url.path())).map(|(_, chat)| *chat)
    }

    /// Slack accepts one message a second, and Discord thirty a minute. The site's clock is
    /// truncated to whole seconds, so the actual interval can be up to one second shorter than
    /// this.
    pub fn min_interval_seconds(self) -> i64 {
        match self {
            Self::Slack => 2,
            Self::Discord => 3,
        }
    }

    pub fn build_body(self, heading: &str, lines: &[ChatLine]) -> Value {
        match self {
            Self::Slack => build_slack_body(heading, lines),
            Self::Discord => build_discord_body(heading, lines),
        }
    }
}

impl ChatLine {
    fn truncate_title(&self) -> String {
        format!("{:.MAX_TITLE_LENGTH$}", self.title)
    }

    /// The link, percent-encoded as both services require. `None` if it is invalid or too long.
    fn encode_url(&self) -> Option<String> {
        Url::parse(&self.link).ok().map(String::from).filter(|url| url.len() <= MAX_LINK_BYTES)
    }
}

/// Slack parses no markup in a `rich_text` block. `text` is used only in notifications.
fn build_slack_body(heading: &str, lines: &[ChatLine]) -> Value {
    let text = |text: String| json!({ "type": "text", "text": text });
    let mut elements = vec![json!({ "type": "text", "text": heading, "style": { "bold": true } })];
    for (index, line) in lines.iter().enumerate() {
        elements.push(text(format!("\n{}", format_rank(index, lines))));
        elements.push(match line.encode_url() {
            Some(url) => json!({ "type": "link", "url": url, "text": line.truncate_title() }),
            None => text(line.truncate_title()),
        });
        elements.push(text(format!(" · {}", line.detail)));
    }
    let summary = lines
        .first()
        .map_or(heading.into(), |line| format!("{heading}: {}", line.truncate_title()));
    json!({
        "text": html_escape::encode_text(&summary),
        "mrkdwn": false,
        "unfurl_links": false,
        "blocks": [{ "type": "rich_text", "elements": [{ "type": "rich_text_section", "elements": elements }] }],
    })
}

fn build_discord_body(heading: &str, lines: &[ChatLine]) -> Value {
    let embeds = lines.iter().enumerate().map(|(index, line)| {
        let title = format_rank(index, lines) + &escape_markdown(&line.truncate_title());
        json!({ "title": title, "url": line.encode_url(), "description": escape_markdown(&line.detail) })
    });
    json!({
        "content": escape_markdown(heading),
        "embeds": embeds.collect::<Vec<_>>(),
        "allowed_mentions": { "parse": [] },
    })
}

fn format_rank(index: usize, lines: &[ChatLine]) -> String {
    if lines.len() > 1 { format!("{}. ", index + 1) } else { String::new() }
}

fn escape_markdown(text: &str) -> String {
    let escape = |character| {
        r"\*_~`|<>[]#@".contains(character).then_some('\\').into_iter().chain([character])
    };
    text.chars().flat_map(escape).collect()
}
