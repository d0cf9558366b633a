//! The parameters by which every board, list and report is filtered.

use axum::http::Uri;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::base::clock::format_duration;
use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::name::Name;
use crate::catalog::index::{Facet, Filter};
use crate::catalog::schema::GROUP;
use crate::web::http::fields::Fields;
use crate::web::http::{App, query};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct FilterParams {
    /// Without it, all kinds together.
    #[param(inline)]
    pub kind: Option<Kind>,
    /// A section or district, with all that lies beneath it.
    #[param(max_length = 200, example = "Seoul > Mapo")]
    group: Option<String>,
    /// `NAME:VALUE`, such as `tags:food` or `author:Ann`. If it is repeated, all must hold.
    #[serde(default)]
    #[param(max_items = 10)]
    facet: Vec<String>,
    /// Only items published so long before the period's end, in `m`, `h` or `d`: up to `366d`.
    #[param(pattern = "^([0-9]{1,5}[mhd])?$", example = "48h")]
    published_within: Option<String>,
}

impl FilterParams {
    pub async fn into_filter(self, app: &App) -> Result<Filter> {
        if let Some(kind) = self.kind {
            app.catalog.resolve_schema(&app.site, kind).await?;
        }
        let mut filter = Filter::from_kind(self.kind).with_group(self.group.as_deref())?;
        for text in &self.facet {
            let facet = Facet::parse(text)?;
            require_facet(app, self.kind, facet.name).await?;
            filter = filter.with_facet(facet)?;
        }
        self.published_within
            .map_or(Ok(filter.clone()), |duration| filter.with_published_within(&duration))
    }
}

/// The filter in a request's query.
pub async fn parse_filter(app: &App, uri: &Uri) -> Result<Filter> {
    query::parse_query::<FilterParams>(uri)?.into_filter(app).await
}

/// Fails for an unknown facet, so that a mistyped `name` does not just match no items.
pub async fn require_facet(app: &App, kind: Option<Kind>, name: Name) -> Result<()> {
    let check = || app.catalog.kinds().require_facet(kind, name);
    app.site.poller.find_or_refresh(|| check().ok()).await?.map_or_else(check, Ok)
}

/// The inverse of [`parse_filter`].
pub fn encode_filter(filter: &Filter) -> Fields {
    let mut query = Fields::default().with("kind", filter.kind.as_ref().map_or("", Kind::name));
    for facet in filter.facets() {
        query = match facet.name == GROUP && filter.group() == Some(&facet.value) {
            true => query.with("group", &facet.value),
            false => query.with_appended("facet", facet),
        };
    }
    query.with("published_within", filter.published_within.map(format_duration).unwrap_or_default())
}
