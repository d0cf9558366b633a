//! A rendered page, with named placeholders for content that changes more often than the page does.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};

use crate::web::media::assets;

/// User content cannot forge a placeholder, because its `<` is always escaped.
const PLACEHOLDER_START: &str = "<!--placeholder ";
const PLACEHOLDER_END: &str = "-->";
/// A longer page is sent as shared chunks, so that slow clients do not each hold a copy.
const MAX_COPIED_BYTES: usize = 64 << 10;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
    style-src-attr 'unsafe-inline'; img-src 'self' https: http:; font-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Placeholder {
    Board,
    Views,
    ViewsUnit,
    Rank,
    Readers,
}

impl Placeholder {
    /// For an element's `inner_html`.
    pub fn marker(self) -> String {
        format!("{PLACEHOLDER_START}{self}{PLACEHOLDER_END}")
    }
}

enum Part {
    Html(Bytes),
    Placeholder(Placeholder),
}

#[derive(Clone)]
pub struct Template(Arc<[Part]>);

impl Template {
    pub fn new(html: &str) -> Self {
        let (mut parts, mut rest) = (Vec::new(), html);
        while let Some((before, marked)) = rest.split_once(PLACEHOLDER_START)
            && let Some((name, after)) = marked.split_once(PLACEHOLDER_END)
            && let Ok(placeholder) = name.parse()
        {
            parts.extend([Part::Html(before.to_owned().into()), Part::Placeholder(placeholder)]);
            rest = after;
        }
        parts.push(Part::Html(rest.to_owned().into()));
        Self(parts.into())
    }

    pub(crate) fn len(&self) -> usize {
        self.iter_chunks(&[]).map(<[u8]>::len).sum()
    }

    /// Replaces each placeholder with its entry in `values`, which is HTML and is not escaped.
    pub fn fill(&self, values: &[(Placeholder, &[u8])]) -> Response {
        let length = self.iter_chunks(values).map(<[u8]>::len).sum();
        let mut response = if length <= MAX_COPIED_BYTES {
            let mut html = Vec::with_capacity(length);
            self.iter_chunks(values).for_each(|chunk| html.extend_from_slice(chunk));
            Response::new(Body::from(html))
        } else {
            let shared =
                self.0.iter().zip(self.iter_chunks(values)).map(|(part, chunk)| match part {
                    Part::Html(html) => Ok::<_, Infallible>(html.clone()),
                    Part::Placeholder(_) => Ok(Bytes::copy_from_slice(chunk)),
                });
            let body = Body::from_stream(futures::stream::iter(shared.collect::<Vec<_>>()));
            ([(header::CONTENT_LENGTH, length)], body).into_response()
        };
        response.headers_mut().extend(
            const {
                [
                    (header::CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8")),
                    (
                        header::CONTENT_SECURITY_POLICY,
                        HeaderValue::from_static(CONTENT_SECURITY_POLICY),
                    ),
                    (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
                    (header::VARY, HeaderValue::from_static("accept-language, cookie")),
                ]
            },
        );
        if cfg!(debug_assertions) && assets::RELOAD_PORT.is_some() {
            let policy = CONTENT_SECURITY_POLICY.replace("connect-src", "connect-src ws:");
            let policy = policy.parse().expect("the policy is ASCII");
            response.headers_mut().insert(header::CONTENT_SECURITY_POLICY, policy);
        }
        response
    }

    fn iter_chunks<'a>(
        &'a self,
        values: &'a [(Placeholder, &[u8])],
    ) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().map(|part| match part {
            Part::Html(html) => &html[..],
            Part::Placeholder(placeholder) => values
                .iter()
                .find(|(name, _)| name == placeholder)
                .map_or(&[][..], |(_, html)| html),
        })
    }
}
