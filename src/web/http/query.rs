//! Extractors for the query string and the path, with errors that name the parameter.

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use serde_html_form::Deserializer;
use url::form_urlencoded;

use crate::base::error::{Error, Result};
use crate::base::language::{msg, quote_text};

pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parse_query(&parts.uri).map(Self)
    }
}

pub fn parse_query<T: DeserializeOwned>(uri: &Uri) -> Result<T> {
    parse_form(uri.query().unwrap_or_default().as_bytes())
}

pub fn parse_form<T: DeserializeOwned>(encoded: &[u8]) -> Result<T> {
    let encoded = String::from_utf8_lossy(encoded);
    // An empty parameter counts as absent, because that is how forms send "any".
    let has_value = |pair: &&str| pair.split_once('=').is_some_and(|(_, value)| !value.is_empty());
    let pairs = encoded.split('&').filter(has_value);
    let query = pairs.collect::<Vec<_>>().join("&");

    serde_path_to_error::deserialize(Deserializer::from_bytes(query.as_bytes())).map_err(|error| {
        let (name, cause) = (error.path().to_string(), error.inner().to_string());
        // Serde names a missing field only in its error message.
        if let Some(missing) = cause.strip_prefix("missing field ") {
            return missing_parameter_error(missing.trim_matches('`'));
        }
        let mut values = form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| *key == name);
        let (_, value) = values.next().unwrap_or_default();
        if values.next().is_some() {
            return Error::Invalid(msg!("error-parameter-repeated", name = name.as_str()));
        }
        invalid_parameter_error(&name, &value, &cause)
    })
}

pub fn missing_parameter_error(name: &str) -> Error {
    Error::Invalid(msg!("error-parameter-missing", name = name))
}

pub fn invalid_parameter_error(name: &str, value: &str, cause: &str) -> Error {
    let (value, cause) = (quote_text(value), format!("{cause:.300}"));
    Error::Invalid(msg!("error-parameter", name = name, value = value, cause = cause))
}

/// Like axum's `Path`, but it rejects with a problem response.
pub struct PathParams<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for PathParams<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|rejection| Error::Invalid(rejection.body_text().into()))
    }
}
