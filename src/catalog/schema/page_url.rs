//! URL normalisation: which URLs refer to the same page.

use percent_encoding::{CONTROLS, percent_decode_str, percent_encode};
use sha2::{Digest, Sha256};
use url::{Position, Url};

use super::id;

pub const PAGE_EXTENSIONS: [&str; 6] = ["html", "htm", "php", "asp", "aspx", "jsp"];

/// A URL without its scheme, trailing slash, anchor and tracking parameters.
///
/// Components are percent-decoded. Bytes that are not UTF-8 stay encoded, so that two URLs in a
/// legacy encoding remain distinct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PageUrl {
    host: String,
    path: String,
    /// The route of a single-page app: the fragment after `#/` or `#!`.
    route: String,
    /// Query parameters, sorted by name.
    parameters: Vec<(String, String)>,
}

impl PageUrl {
    pub fn parse(text: &str) -> Option<Self> {
        let mut url = Self::parse_unsorted(text)?;
        url.parameters.sort_by(|left, right| left.0.cmp(&right.0));
        Some(url)
    }

    fn parse_unsorted(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(Url::has_host)?;
        let route =
            url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
        let (route, route_query) = route.split_once('?').unwrap_or((route, ""));
        let pairs = url.query().unwrap_or_default().split('&').chain(route_query.split('&'));
        let parameters = pairs.filter(|pair| !pair.is_empty()).map(|pair| {
            let pair = pair.replace('+', " ");
            let (name, value) = pair.split_once('=').unwrap_or((&pair, ""));
            (decode_component(name), decode_component(value))
        });
        let path = |text: &str| {
            id::normalize_text(decode_component(text).trim_end_matches('/')).into_owned()
        };
        Some(Self {
            host: url[Position::BeforeHost..Position::AfterPort].to_owned(),
            path: path(url.path()),
            route: path(route.trim_start_matches(['/', '!'])),
            parameters: parameters
                .filter(|(name, value)| !is_tracking_parameter(name, value))
                .collect(),
        })
    }

    /// Derives an item's ID from its URL, such as `example.com/view&no=7`.
    pub fn derive_item_id(text: &str) -> Option<String> {
        Some(Self::parse_unsorted(text)?.to_id())
            .filter(|id| id::find_validation_error(id).is_none())
    }

    /// A key that is equal for all variants of the page. Stored in `items.page`.
    pub fn canonical_key(&self) -> String {
        self.to_canonical().to_id()
    }

    fn to_id(&self) -> String {
        let mut id = [&*self.host, &self.path].concat();
        if !self.route.is_empty() {
            id.extend(["#/", &self.route]);
        }
        for (name, value) in &self.parameters {
            id.extend(["&", name, "=", value]);
        }
        // Postgres cannot store a NUL.
        match id.chars().count() <= id::MAX_LENGTH && !id.contains('\0') {
            true => id,
            false => hex::encode(&Sha256::digest(id)[..16]),
        }
    }

    /// Removes what distinguishes the mobile, AMP and other variants of one page.
    pub fn to_canonical(&self) -> Self {
        // Java servlet containers append the session ID after a semicolon.
        let path = self
            .path
            .to_ascii_lowercase()
            .find(";jsessionid=")
            .map_or(&*self.path, |end| &self.path[..end]);
        let path = match path.rsplit_once('/') {
            Some((directory, file)) if is_default_file(file) => directory,
            // A path that is only `/amp` is a page of its own.
            Some((page, "amp")) if !page.is_empty() => page,
            _ => path.strip_suffix(".amp").unwrap_or(path),
        };
        let path = path.strip_prefix("/amp").filter(|rest| rest.starts_with('/')).unwrap_or(path);
        Self {
            host: self.bare_host().into(),
            path: path.trim_end_matches('/').into(),
            ..self.clone()
        }
    }

    /// The host without a `www.`, `m.`, `mobile.` or `amp.` prefix.
    pub fn bare_host(&self) -> &str {
        let bare = ["www.", "m.", "mobile.", "amp."]
            .iter()
            .find_map(|prefix| self.host.strip_prefix(prefix));
        bare.filter(|rest| rest.contains('.')).unwrap_or(&self.host)
    }

    pub fn is_home(&self) -> bool {
        self.is_at_root() && self.parameters.iter().all(|(name, _)| is_ignorable_parameter(name))
    }

    pub fn has_route(&self) -> bool {
        !self.route.is_empty()
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().map(|(name, _)| &**name)
    }

    /// Whether this URL is a section that contains the page `other`.
    pub fn is_ancestor_of(&self, other: &Self) -> bool {
        let (section, other) = (self.to_canonical(), other.to_canonical());
        section.parameters.is_empty()
            && other.path.strip_prefix(&section.path).is_some_and(|rest| rest.starts_with('/'))
    }

    fn is_at_root(&self) -> bool {
        self.route.is_empty() && self.to_canonical().path.is_empty()
    }

    /// Yields `[host, path, route, name]` for each query parameter.
    pub fn parameter_keys(&self) -> impl Iterator<Item = [&str; 4]> {
        self.parameters
            .iter()
            .map(|(name, _)| [&self.host, &self.path, &self.route, name].map(|part| &**part))
    }

    /// Removes the parameters for which `is_used` returns false. At the root path only ignorable
    /// parameters are removed, since any other may identify a page, as in `/?p=7`.
    pub fn without_unused_parameters(&self, is_used: impl Fn([&str; 4]) -> bool) -> Self {
        if self.parameters.is_empty() {
            return self.clone();
        }
        let (mut url, canonical, is_at_root) =
            (self.clone(), self.to_canonical(), self.is_at_root());
        let mut is_used = canonical.parameter_keys().map(is_used);
        url.parameters.retain(|(name, _)| {
            is_used.next() == Some(true) || (is_at_root && !is_ignorable_parameter(name))
        });
        url
    }
}

fn decode_component(text: &str) -> String {
    let (bytes, mut decoded) = (std::borrow::Cow::from(percent_decode_str(text)), String::new());
    for chunk in bytes.utf8_chunks() {
        decoded += chunk.valid();
        decoded.extend(percent_encode(chunk.invalid(), CONTROLS));
    }
    decoded
}

fn is_default_file(name: &str) -> bool {
    let Some((stem, extension)) = name.split_once('.') else { return false };
    ["index", "default"].contains(&stem) && PAGE_EXTENSIONS.contains(&extension)
}

/// Matches campaign tags, click and session IDs, and the markers that feeds add to their links. The
/// list need not be complete: it only has to cover parameters that end up in items' own URLs.
fn is_tracking_parameter(name: &str, value: &str) -> bool {
    let is_in_list = |words: &str, word: &str| {
        words.split(' ').any(|candidate| candidate.eq_ignore_ascii_case(word))
    };
    let is_campaign = |prefix: &str| {
        let parts = "campaign campaignid source medium content keyword kwd cid eid vid format link_id link_origin link_type ptr_name bbc_team campaign_type";
        name.strip_prefix(prefix)
            .is_some_and(|part| is_in_list(parts, part) || part.starts_with("custom"))
    };
    ["utm_", "mtm_", "_hs"].iter().any(|prefix| name.starts_with(prefix))
        || ["at_", "mc_", "pk_", "gad_"].into_iter().any(is_campaign)
        || is_in_list("fbclid gclid dclid msclkid ttclid twclid yclid gbraid wbraid srsltid", name)
        || is_in_list("igsh igshid _ga _gl NaPm jsessionid phpsessid", name)
        || (is_in_list("ref from source src via cmp", name) && is_in_list("rss atom feed", value))
}

/// Parameters that do not identify a page, unless an item at that path has one in its URL.
pub fn is_ignorable_parameter(name: &str) -> bool {
    ["ref", "from", "source", "src", "via", "amp", "m"].contains(&name)
}
