//! The URL prefixes under which pages may be fetched.

use url::Url;

/// An origin and a path. The path has no trailing slash.
#[derive(Clone, Debug)]
pub struct Prefix {
    origin: String,
    path: String,
}

impl Prefix {
    pub fn from_origin(url: &Url) -> Self {
        Self { origin: url.origin().ascii_serialization(), path: String::new() }
    }

    /// In the form of the `Origin` header.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn covers(&self, url: &Url) -> bool {
        // Some servers resolve an encoded `..`, or one next to `\` or `;`, although browsers do
        // not.
        let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
        let has_parent_segment = path.split(['/', '\\', ';']).any(|segment| segment == "..");
        let is_under_prefix =
            self.strip_from(url).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('/'));
        is_under_prefix
            && !has_parent_segment
            && url.username().is_empty()
            && url.password().is_none()
    }

    pub fn is_start_page(&self, url: &Url) -> bool {
        url.query().is_none() && matches!(self.strip_from(url), Some("" | "/" | "/index.html"))
    }

    /// The rest of the path of `url`, if it starts with this prefix.
    fn strip_from<'a>(&self, url: &'a Url) -> Option<&'a str> {
        url.path()
            .strip_prefix(&self.path)
            .filter(|_| url.origin().ascii_serialization() == self.origin)
    }
}

impl std::str::FromStr for Prefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, &'static str> {
        let is_valid = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && !text.contains(['*', '?', '#', '@'])
        };
        let url = Url::parse(text.trim()).ok().filter(is_valid);
        let url = url.ok_or(
            "expected an HTTP(S) URL without a query or *, such as https://example.com/blog/",
        )?;
        Ok(Self { path: url.path().trim_end_matches('/').into(), ..Self::from_origin(&url) })
    }
}
