//! Rejects query parameters that a route does not take. If a mistyped filter were ignored, the
//! response would hold unfiltered counts.

use std::sync::LazyLock;

use axum::extract::{MatchedPath, Request};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;

use super::openapi::DOCUMENT;
use crate::base::error::{Error, Result};

/// The parameters that each of a path's methods takes.
type Operations = Vec<(Method, Vec<String>)>;

/// By route path. It is derived from the OpenAPI document, so the two cannot differ.
static KNOWN_PARAMETERS: LazyLock<foldhash::HashMap<String, Operations>> = LazyLock::new(|| {
    let paths = DOCUMENT["paths"].as_object().into_iter().flatten().map(|(path, operations)| {
        let operations = operations.as_object().into_iter().flatten().map(|(method, operation)| {
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            let names = parameters
                .filter(|parameter| parameter["in"] == "query")
                .filter_map(|parameter| parameter["name"].as_str());
            (method.to_uppercase().parse().unwrap_or_default(), names.map(String::from).collect())
        });
        // An id may contain slashes, so the route `{*id}` also matches `{id}/merge`.
        (
            path.split_once("{id}").map_or(path.clone(), |(start, _)| format!("{start}{{*id}}")),
            operations,
        )
    });
    let mut known = foldhash::HashMap::<_, Operations>::default();
    paths.for_each(|(path, operations)| known.entry(path).or_default().extend(operations));
    known
});

/// Names that start with `_` are allowed, because scripts use them for cache busting.
fn check_parameters(request: &Request) -> Result<()> {
    let (Some(query), Some(path)) =
        (request.uri().query(), request.extensions().get::<MatchedPath>())
    else {
        return Ok(());
    };
    let method = if request.method() == Method::HEAD { &Method::GET } else { request.method() };
    let mut operations = KNOWN_PARAMETERS.get(path.as_str()).into_iter().flatten();
    let Some((_, known)) = operations.find(|(known_method, _)| known_method == method) else {
        return Ok(());
    };
    let mut names = url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name);
    match names.find(|name| !name.starts_with('_') && !known.iter().any(|known| known == name)) {
        None => Ok(()),
        Some(name) => {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Err(Error::Invalid(
                format!("unknown parameter {name:.60?}: this route takes {known}").into(),
            ))
        }
    }
}

pub async fn reject_unknown_parameters(request: Request, next: Next) -> Result<Response> {
    check_parameters(&request)?;
    Ok(next.run(request).await)
}
