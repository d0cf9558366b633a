//! The untyped fields of a query string or a form.

use std::fmt::Display;
use std::str::FromStr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use url::form_urlencoded;

use super::query::{invalid_parameter_error, missing_parameter_error};
use crate::base::error::{Error, Result};

/// The fields of a query string or a form, in order.
#[derive(Clone, Debug, Default, Hash)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn get_all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }

    /// An empty field counts as absent, because that is how forms send "any".
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_all(name).next().filter(|value| !value.is_empty())
    }

    pub fn get_or_empty(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn parse_optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.get(name).map(str::parse).transpose();
        parsed.map_err(|cause: T::Err| {
            invalid_parameter_error(name, self.get_or_empty(name), &cause.to_string())
        })
    }

    pub fn parse_required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.parse_optional(name)?.ok_or_else(|| missing_parameter_error(name))
    }

    /// The field's value if it is a path on this site, and therefore a safe redirect target.
    pub fn get_local_path(&self, name: &str) -> Option<&str> {
        let is_safe = |byte: u8| byte.is_ascii_graphic() && byte != b'\\';
        self.get(name).filter(|path| {
            path.starts_with('/') && !path.starts_with("//") && path.bytes().all(is_safe)
        })
    }

    /// A copy in which `name` has only `value`. An empty `value` leaves it out of [`Self::to_url`].
    pub fn with(&self, name: &str, value: impl Display) -> Self {
        let mut fields = self.clone();
        fields.0.retain(|(key, _)| key != name);
        fields.0.push((name.into(), value.to_string()));
        fields
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| !names.contains(&&**name)).cloned().collect())
    }

    /// Appends `value` to a field that may be repeated.
    pub fn with_appended(mut self, name: &str, value: impl Display) -> Self {
        self.0.push((name.into(), value.to_string()));
        self
    }

    /// `path` with the non-empty fields as its query string.
    pub fn to_url(&self, path: &str) -> String {
        let non_empty = self.0.iter().filter(|(_, value)| !value.is_empty());
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(non_empty).finish();
        if query.is_empty() { path.into() } else { format!("{path}?{query}") }
    }
}

impl<S: Sync> FromRequestParts<S> for Fields {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(Self::parse(parts.uri.query().unwrap_or_default().as_bytes()))
    }
}
