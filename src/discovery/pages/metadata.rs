//! Extracts a page's metadata from JSON-LD, Open Graph and plain HTML, in that order of precedence.

use serde_json::Value;
use url::Url;

use super::markup::{Markup, normalize_text};
use crate::base::domain::Kind;
use crate::catalog::schema::tags;

const MAX_TEXT_LENGTH: usize = 1000;
const LIST_TYPES: [&str; 4] = ["CollectionPage", "SearchResultsPage", "ItemList", "ProfilePage"];
/// WordPress and many themes mark their list pages with these classes on `body`.
const LIST_CLASSES: [&str; 5] = ["archive", "search-results", "list", "paged", "home-template"];
const LIST_PATH_SEGMENTS: [&str; 6] = ["tag", "tags", "category", "categories", "author", "search"];

pub struct PageMetadata {
    pub title: String,
    pub heading: Option<String>,
    pub canonical: Option<Url>,
    /// The only place where WordPress gives a post's number, as in `/?p=7`.
    pub shortlink: Option<Url>,
    pub section: Option<String>,
    pub author: Option<String>,
    pub tags: Vec<String>,
    pub image: Option<Url>,
    pub summary: Option<String>,
    pub published: Option<String>,
    /// From the page's `hotboard.js` script tag.
    pub kind: Option<Kind>,
    pub is_article: bool,
    pub is_list: bool,
    pub is_noindex: bool,
    pub has_password_input: bool,
}

impl PageMetadata {
    pub fn extract(markup: &Markup, url: &Url) -> Self {
        let linked_data = LinkedData::from_markup(markup);
        let base = markup
            .find_value(&["<base>"])
            .and_then(|base| url.join(&base).ok())
            .unwrap_or(url.clone());
        let resolve_link = |text: String| {
            base.join(&text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
        };
        let og_type = markup.find_value(&["og:type"]).unwrap_or_default().to_lowercase();
        let is_article = linked_data.find_article().is_some() || og_type == "article";

        let author = markup
            .list_values("author")
            .chain(markup.list_values("article:author"))
            .find(|author| !author.starts_with("http"));
        let authors = Some(linked_data.list_texts("author", "name").join(", "))
            .filter(|text| !text.is_empty());
        let tags = [
            markup.list_values("article:tag").collect(),
            linked_data.list_texts("keywords", "name"),
            markup.list_values("keywords").collect(),
        ];
        let tags = tags.into_iter().find(|tags: &Vec<_>| !tags.is_empty()).unwrap_or_default();
        let tags = tags
            .iter()
            .flat_map(|text| tags::split_list(text))
            .filter(|tag| tag.chars().count() <= tags::MAX_LENGTH);
        let kind_in_query = || {
            Some(
                resolve_link(markup.find_value(&["<tag>"])?)?
                    .query_pairs()
                    .find(|(name, _)| name == "kind")?
                    .1
                    .into(),
            )
        };
        let summary = linked_data
            .find_text("description", "")
            .or(markup.find_value(&["og:description", "description"]));
        Self {
            title: truncate_text(
                linked_data
                    .find_text("headline", "")
                    .or_else(|| extract_title(markup))
                    .unwrap_or_default(),
            ),
            heading: markup.find_value(&["<headline>", "<h1>"]),
            shortlink: markup
                .find_value(&["<shortlink>"])
                .and_then(resolve_link)
                .filter(|url| url.query().is_some_and(|query| query.starts_with("p="))),
            canonical: markup.find_value(&["<canonical>"]).and_then(resolve_link),
            section: linked_data
                .find_text("articleSection", "name")
                .or(markup.find_value(&["article:section"])),
            author: authors.or(author),
            tags: tags.take(tags::MAX_TAGS).map(String::from).collect(),
            image: linked_data
                .find_text("image", "url")
                .or(markup.find_value(&["og:image", "twitter:image"]))
                .and_then(resolve_link),
            summary: summary.map(truncate_text),
            published: linked_data.find_text("datePublished", "").or(markup.find_value(&[
                "article:published_time",
                "datepublished",
                "date",
                "<time>",
            ])),
            kind: markup
                .find_value(&["<kind>"])
                .or_else(kind_in_query)
                .and_then(|kind| kind.parse().ok()),
            is_article,
            is_list: linked_data.has_type(&LIST_TYPES[..2])
                || (!is_article && is_list_page(markup, &linked_data, url, &og_type)),
            is_noindex: markup.list_values("robots").any(|rules| contains_noindex(&rules)),
            has_password_input: markup.list_raw_values("<password>").next().is_some(),
        }
    }

    /// Compares more than the title, since some sites give all their pages the same one.
    pub fn has_same_content(&self, other: &Self) -> bool {
        (&self.title, &self.heading, &self.summary, &self.published)
            == (&other.title, &other.heading, &other.summary, &other.published)
    }
}

pub fn contains_noindex(rules: &str) -> bool {
    let is_noindex_rule =
        |rule: &str| ["noindex", "none"].iter().any(|name| name.eq_ignore_ascii_case(rule.trim()));
    rules.split(',').any(|rule| {
        is_noindex_rule(rule) || (!rule.contains(':') && rule.split(' ').any(is_noindex_rule))
    })
}

fn is_list_page(markup: &Markup, linked_data: &LinkedData, url: &Url, og_type: &str) -> bool {
    // Many sites give every page the type `website`, but only a list page also has its own feed.
    let is_own_feed =
        |feed: String| url.join(&feed).is_ok_and(|feed| feed.path().starts_with(url.path()));
    let segments: Vec<_> = url.path().split('/').filter(|text| !text.is_empty()).collect();
    let is_numbered = |segment: &str| segment.trim_end_matches(".html").parse::<u32>().is_ok();
    linked_data.has_type(&LIST_TYPES)
        || markup
            .list_values("<class>")
            .any(|classes| classes.split(' ').any(|class| LIST_CLASSES.contains(&class)))
        || (og_type == "website"
            && url.query().is_none()
            && markup.list_values("<feed>").any(is_own_feed))
        || match segments[..] {
            [.., "page", last] if is_numbered(last) => true,
            [.., segment, last] if LIST_PATH_SEGMENTS.contains(&segment) => !is_numbered(last),
            [.., last] => last == "archives" || LIST_PATH_SEGMENTS.contains(&last),
            [] => false,
        }
}

/// The title without the site's name.
fn extract_title(markup: &Markup) -> Option<String> {
    let title = markup.find_value(&["og:title", "twitter:title", "<title>", "<h1>"])?;
    let is_separator = |character| "|-–—·:»/".contains(character);
    let is_title_prefix = |headline: &String| {
        title
            .strip_prefix(&format!("{headline} "))
            .is_some_and(|suffix| suffix.starts_with(is_separator))
    };
    let without_site_name = markup.find_value(&["og:site_name"]).and_then(|site| {
        let strip_site_suffix = || title.strip_suffix(&site)?.trim_end().strip_suffix(is_separator);
        normalize_text(
            strip_site_suffix()
                .or_else(|| title.strip_prefix(&site)?.trim_start().strip_prefix(is_separator))?,
        )
    });
    without_site_name.or(markup.find_value(&["<headline>"]).filter(is_title_prefix)).or(Some(title))
}

fn truncate_text(text: String) -> String {
    format!("{text:.MAX_TEXT_LENGTH$}")
}

/// The top-level nodes of a page's JSON-LD.
struct LinkedData(Vec<Value>);

impl LinkedData {
    fn from_markup(markup: &Markup) -> Self {
        // Themes often leave raw line breaks in strings, which JSON does not allow.
        let blocks = markup.list_raw_values("<data>").filter_map(|json| {
            serde_json::from_str::<Value>(&json.replace(['\n', '\r', '\t'], " ")).ok()
        });
        let blocks: Vec<_> = blocks.collect();
        let nodes = blocks
            .iter()
            .flat_map(as_list)
            .flat_map(|node| as_list(node.get("@graph").unwrap_or(node)));
        Self(nodes.take(100).cloned().collect())
    }

    fn has_type(&self, expected_types: &[&str]) -> bool {
        self.0.iter().flat_map(list_node_types).any(|name| expected_types.contains(&name))
    }

    /// `None` if the page has several different articles, which makes it a list.
    fn find_article(&self) -> Option<&Value> {
        let is_article = |name: &str| name.ends_with("Article") || name.ends_with("Posting");
        let mut articles = self.0.iter().filter(|node| list_node_types(node).any(is_article));
        let first = articles.next()?;
        articles.all(|other| other["headline"] == first["headline"]).then_some(first)
    }

    /// The article's values for `key`. For a value that is an object or a reference to one, the
    /// object's `property` is used.
    fn list_texts(&self, key: &str, property: &str) -> Vec<String> {
        let values =
            self.find_article().into_iter().flat_map(|article| as_list(&article[key])).take(100);
        let texts = values.filter_map(|value| {
            let find_referenced_node =
                || self.0.iter().find(|node| node.get("@id").is_some_and(|id| *id == value["@id"]));
            value
                .as_str()
                .or(value[property].as_str())
                .or_else(|| find_referenced_node()?[property].as_str())
        });
        texts.filter_map(normalize_text).collect()
    }

    fn find_text(&self, key: &str, property: &str) -> Option<String> {
        self.list_texts(key, property).into_iter().next()
    }
}

fn list_node_types(node: &Value) -> impl Iterator<Item = &str> {
    as_list(&node["@type"]).iter().filter_map(Value::as_str)
}

/// In JSON-LD, a single value is equivalent to a list of one.
fn as_list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
