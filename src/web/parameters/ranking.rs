//! The parameters of a ranking, which the API, the streams and the pages all take.

use std::collections::HashSet;
use std::hash::Hash;

use axum::http::Uri;
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::filter;
use crate::base::calendar::Calendar;
use crate::base::domain::{Kind, Window};
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::{msg, quote_text};
use crate::base::name::Name;
use crate::catalog::index::Filter;
use crate::catalog::schema::Field;
use crate::ranking::reader::board::{BOARD_LENGTH, Board};
use crate::ranking::reader::period::Period;
use crate::ranking::reader::query::{BoardQuery, MAX_EXCLUDED};
use crate::storage::site::Site;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::fields::Fields;
use crate::web::http::read_access::ReadAccess;
use crate::web::http::{App, query};

pub const DEFAULT_LIMIT: usize = 10;
const MAX_ID_BYTES: usize = 2000;
/// Fields that `fields=` may not name. `views` would be the item's starting total, not its score.
const PRIVATE_FIELDS: [Field; 5] =
    [Field::Aliases, Field::Body, Field::Draft, Field::Hidden, Field::Views];

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RankingParams {
    /// `reading` is the people on each page at this moment. `now` is the last 60 minutes and `24h` the
    /// last 24 hours. `week` is 7 days and `month` 30, today included. Give either this or `from`.
    #[param(inline, value_type = Option<Window>)]
    window: Option<Window>,
    /// A time in a past hour or day: RFC 3339, or a date or local time in the site's zone. It goes
    /// with `hour`, `day`, and a `week` or `month` that ends on that day.
    at: Option<String>,
    /// The first of a run of days, such as `2026-12-01`, in place of `window`.
    from: Option<String>,
    /// The last of them, which is included. Without it, today.
    to: Option<String>,
    #[param(minimum = 1, maximum = 100, default = 10)]
    limit: Option<usize>,
    /// An item to leave out, by the `url` of its row or by its id in any kind. It may be repeated.
    #[serde(default)]
    #[param(max_items = 10)]
    exclude: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RowParams {
    /// Fields to add to each row, such as `image,summary`. Never `body`.
    fields: Option<String>,
}

#[derive(Clone, Debug, Hash)]
pub struct RankingRequest {
    pub query: BoardQuery,
    pub limit: usize,
    /// The extra fields of each row.
    pub fields: Vec<Name>,
    pub shows_views: bool,
}

impl RankingRequest {
    pub const PARAMETERS: [&str; 11] = [
        "window",
        "at",
        "from",
        "to",
        "limit",
        "exclude",
        "fields",
        "kind",
        "group",
        "facet",
        "published_within",
    ];

    pub fn new(query: BoardQuery, limit: usize) -> Self {
        Self { query, limit, fields: Vec::new(), shows_views: true }
    }

    /// `default_window` is `None` for the API, where `window` is required.
    pub async fn parse(
        app: &App,
        access: &ReadAccess,
        uri: &Uri,
        default_window: Option<Window>,
        default_limit: usize,
    ) -> Result<Self> {
        access.require(AccessLevel::Ranks)?;
        let params: RankingParams = query::parse_query(uri)?;
        let (period, limit) =
            (params.to_period(&app.site, default_window)?, params.limit.unwrap_or(default_limit));
        if !(1..=BOARD_LENGTH).contains(&limit) {
            return Err(Error::Invalid(msg!("error-limit", max = BOARD_LENGTH, value = limit)));
        } else if params.exclude.len() > MAX_EXCLUDED
            || params.exclude.iter().any(|id| id.len() > MAX_ID_BYTES)
        {
            return Err(Error::Invalid(msg!("error-exclude", max = MAX_EXCLUDED)));
        }
        let query = BoardQuery {
            period,
            filter: filter::parse_filter(app, uri).await?,
            excluded: params.exclude,
        };
        let RowParams { fields } = query::parse_query(uri)?;
        let names = fields
            .iter()
            .flat_map(|list| list.split(','))
            .map(str::trim)
            .filter(|name| !name.is_empty());
        let fields = names
            .map(|name| parse_row_field(app, &query.filter, name))
            .collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        let fields = fields.into_iter().filter(|&name| seen.insert(name)).collect();
        Ok(Self { query, limit, fields, shows_views: access.can_see_views() })
    }

    /// The inverse of [`Self::parse`].
    pub fn to_fields(&self, calendar: &Calendar) -> Fields {
        let BoardQuery { period, filter, excluded } = &self.query;
        let query = filter::encode_filter(filter).with("limit", self.limit);
        let query = match *period {
            Period::Current(window) => query.with("window", window),
            Period::Past(window, at) => {
                query.with("window", window).with("at", calendar.format_rfc3339(at))
            }
            Period::Days(span) => query
                .with("from", calendar.date_at(span.start))
                .with("to", calendar.date_at(span.end - 1)),
        };
        let fields: Vec<_> = self.fields.iter().map(Name::as_str).collect();
        excluded
            .iter()
            .fold(query, |query, id| query.with_appended("exclude", id))
            .with("fields", fields.join(","))
    }

    /// A cache version, which changes whenever [`Self::load_extra_fields`] may change for the same rows.
    pub fn get_fields_version(app: &App) -> impl Hash + use<> {
        (app.catalog.status().revision, app.site.poller.is_unavailable())
    }

    /// For each row, the values of `fields` in their order. It is empty if `fields` is.
    pub async fn load_extra_fields(&self, app: &App, board: &Board) -> Result<Vec<Vec<Value>>> {
        let rows = board.scores.iter().zip(&board.rows).take(if self.fields.is_empty() {
            0
        } else {
            self.limit
        });
        let load_row_fields = async |no: ItemNo, kind: Kind| {
            let load = async || {
                let (item, schema) = (
                    app.items.get(&[no]).await?.pop().flatten(),
                    app.catalog.kinds().get_or_default(kind),
                );
                let values = item.iter().flat_map(|item| {
                    self.fields.iter().map(|name| {
                        let field = schema.field(name.as_str());
                        serde_json::json!(field.map(|field| item.value(field, &app.site.calendar)))
                    })
                });
                Ok(values.collect::<Vec<_>>())
            };
            app.caches
                .extra_fields
                .get((no, &self.fields), Self::get_fields_version(app), load)
                .await
        };
        let rows: Vec<_> = rows.map(|(score, row)| load_row_fields(score.item, row.kind)).collect();
        try_join_all(rows).await
    }
}

impl RankingParams {
    fn to_period(&self, site: &Site, default: Option<Window>) -> Result<Period> {
        let window =
            || self.window.or(default).ok_or_else(|| query::missing_parameter_error("window"));
        match (&self.from, &self.to, &self.at) {
            (None, None, None) => Ok(Period::Current(window()?)),
            (None, None, Some(at)) => Period::parse_at(site, window()?, at),
            (None, Some(_), _) => Err(query::missing_parameter_error("from")),
            (Some(from), to, None) if self.window.is_none() => {
                Period::parse_days(site, from, to.as_deref())
            }
            (Some(_), ..) => Err(Error::Invalid(msg!("error-window-and-days"))),
        }
    }
}

fn parse_row_field(app: &App, filter: &Filter, name: &str) -> Result<Name> {
    let field =
        app.catalog.kinds().filter_by_kind(filter.kind).find_map(|schema| schema.field(name));
    let to_name = |field: Field| Name::from_literal(field.name());
    let allowed = field.filter(|field| !PRIVATE_FIELDS.contains(field)).map(to_name);
    allowed.ok_or_else(|| Error::Invalid(msg!("error-row-field", name = quote_text(name))))
}
