//! The context of a page request, and rendering components to HTML.
//!
//! A handler loads plain data and gives it to a component. All that components know besides their
//! props is the [`Page`], which is plain data too.

use std::hash::Hash;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri, header};
use axum::response::Response;
use futures::StreamExt;
use jiff::civil::Date;
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::format::TimeFormatter;
use super::template::Template;
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::{Language, Message};
use crate::catalog::schema::Kinds;
use crate::storage::site::settings::SiteSettings;
use crate::web::http::fields::Fields;
use crate::web::http::read_access::ReadAccess;
use crate::web::http::{App, client, query};

pub const LANGUAGE_COOKIE: &str = "hotboard_language";

#[derive(Clone)]
pub struct Page {
    pub language: Language,
    pub uri: Uri,
    /// For links to this page, and the values of its forms.
    pub query: Fields,
    pub origin: String,
    /// The time of the request.
    pub now: Time,
    pub calendar: Calendar,
    pub access: ReadAccess,
    pub settings: Arc<SiteSettings>,
    pub kinds: Arc<Kinds>,
    pub is_sample: bool,
}

impl FromRequestParts<App> for Page {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let access = ReadAccess::from_request_parts(parts, app).await?;
        Ok(Self { access, ..Self::new(app, parts.uri.clone(), &parts.headers) })
    }
}

impl Page {
    pub fn new(app: &App, uri: Uri, headers: &HeaderMap) -> Self {
        let settings = app.site_settings.get();
        Self {
            language: negotiate_language(headers).unwrap_or(settings.language),
            access: ReadAccess::new(app, headers),
            settings,
            query: Fields::parse(uri.query().unwrap_or_default().as_bytes()),
            origin: client::get_own_origin(headers, &app.settings),
            now: app.site.clock.now(),
            calendar: app.site.calendar.clone(),
            kinds: app.catalog.kinds(),
            is_sample: app.catalog.status().is_sample,
            uri,
        }
    }

    /// The query, as a struct of the parameters that the caller needs.
    pub fn parse_params<T: DeserializeOwned>(&self) -> Result<T> {
        query::parse_query(&self.uri)
    }

    pub fn translate(&self, message: Message) -> String {
        self.language.translate(&message)
    }

    pub fn time_formatter(&self) -> TimeFormatter<'_> {
        TimeFormatter { calendar: &self.calendar, language: self.language }
    }

    pub fn kind_label(&self, kind: Kind) -> String {
        self.kinds.get_or_default(kind).label(self.language)
    }

    pub fn kind_plural(&self, kind: Kind) -> String {
        self.kinds.get_or_default(kind).plural(self.language)
    }

    /// Prefixes a path with this site's origin. An absolute URL is returned unchanged.
    pub fn to_absolute_url(&self, url: &str) -> String {
        if url.starts_with('/') { format!("{}{url}", self.origin) } else { url.into() }
    }

    pub fn today(&self) -> Date {
        self.calendar.date_at(self.now)
    }

    /// This page's URL with the query parameter `name` set to `value`.
    pub fn url_with_param(&self, name: &str, value: impl std::fmt::Display) -> String {
        self.query.with(name, value).to_url(self.uri.path())
    }

    /// Drops every query parameter that is not in `names`. A cached page calls this first, so that a URL
    /// with `?fbclid=…` shares the cache entry of all others, and is not rendered into it.
    pub fn with_only_params(mut self, names: &[&str]) -> Self {
        if self.uri.query().is_some() {
            self.query.0.retain(|(name, _)| names.contains(&name.as_str()));
            self.query.0.sort();
            // Encoding can make the query too long for a `Uri`. The page then gets its own cache entry.
            self.uri = self.query.to_url(self.uri.path()).parse().unwrap_or(self.uri);
        }
        self
    }

    /// Returns the page from the cache. `load` returns the page's view, and runs again once the
    /// catalogue, the settings or `version` have changed.
    pub async fn render_cached<V: IntoView + 'static, F: FnOnce() -> V + Send + 'static>(
        &self,
        app: &App,
        version: impl Hash,
        load: impl AsyncFnOnce() -> Result<F>,
    ) -> Result<Template> {
        let key =
            (self.language, self.access.level, &self.origin, self.uri.path(), self.uri.query());
        let version = (
            app.catalog.status().revision,
            app.site.poller.is_unavailable(),
            self.kinds.digest(),
            &self.settings,
            version,
        );
        app.caches.pages.get(key, version, async || self.render(load().await?).await).await
    }

    /// Renders `document` without caching it.
    pub async fn respond<V: IntoView + 'static>(
        &self,
        document: impl FnOnce() -> V + Send + 'static,
    ) -> Result<Response> {
        Ok(self.render(document).await?.fill(&[]))
    }

    /// Runs `render` with this page in context, for rendering a fragment.
    pub fn with_context<T>(&self, render: impl FnOnce() -> T) -> T {
        Owner::new().with(|| {
            provide_context(Arc::new(self.clone()));
            render()
        })
    }

    async fn render<V: IntoView + 'static>(
        &self,
        document: impl FnOnce() -> V + Send + 'static,
    ) -> Result<Template> {
        let page = Arc::new(self.clone());
        let rendered = leptos_axum::handle_response_inner(
            || {},
            move || {
                // Islands get their data as props, so no inline script has to carry resources.
                Owner::current_shared_context().inspect(|context| context.set_is_hydrating(false));
                provide_context(page);
                document().into_any()
            },
            Request::default(),
            |view, _, _| Box::pin(async { view.to_html_stream_in_order().boxed() }),
        );
        let html = axum::body::to_bytes(rendered.await.into_body(), usize::MAX).await;
        let html = html.map_err(std::io::Error::other)?;
        Ok(Template::new(str::from_utf8(&html).map_err(std::io::Error::other)?))
    }
}

/// The page that a component is being rendered for.
pub fn use_page() -> Arc<Page> {
    expect_context()
}

/// In a component, a message in the reader's language: `t!("list-found", count = 3)`.
macro_rules! t {
    ($($message:tt)+) => {
        $crate::web::render::page::use_page().translate($crate::base::language::msg!($($message)+))
    };
}
pub(crate) use t;

/// In a component, one of a family of messages: `translate_variant("role", role.name())`.
pub fn translate_variant(family: &str, member: &str) -> String {
    use_page().language.translate_variant(family, member)
}

/// In a component, a number with its digits grouped.
pub fn format_number(number: i64) -> String {
    use_page().language.format_number(number)
}

/// The reader's own choice, or else whichever of ours their browser likes best.
fn negotiate_language(headers: &HeaderMap) -> Option<Language> {
    let chosen = client::get_cookie(headers, LANGUAGE_COOKIE).and_then(|code| code.parse().ok());
    let accepted = client::get_header(headers, header::ACCEPT_LANGUAGE);
    chosen.or_else(|| Language::from_accept_language(accepted?))
}
