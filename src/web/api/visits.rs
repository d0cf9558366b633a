//! `POST /api/v1/visits`: batches of visits from the owner's backend.

use std::borrow::Cow;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::base::domain::{Kind, Outcome};
use crate::base::error::Result;
use crate::counting::attribution::{Attribution, ReferrerParams};
use crate::counting::{MemberVisit, check_batch_length};
use crate::web::http::api_key::CountKey;
use crate::web::http::problem::Problem;
use crate::web::http::{App, body, client};

const MAX_BODY_BYTES: usize = 4 << 20;

#[derive(Deserialize, ToSchema)]
struct Visits<'a> {
    #[serde(borrow)]
    #[schema(max_items = 1000)]
    visits: Vec<Visit<'a>>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Visit<'a> {
    kind: Kind,
    #[serde(borrow)]
    id: Name<'a>,
    /// Your own id for the signed-in reader. Only a keyed hash of it is kept, for 48 hours.
    #[serde(borrow)]
    member: Name<'a>,
    /// When the visit was made, within the past 48 hours. Without it, now.
    #[schema(value_type = Option<String>, format = DateTime)]
    at: Option<Timestamp>,
    /// With `--repeat-window off`, what tells a resent visit from a new one. It defaults to `at`.
    #[serde(borrow)]
    nonce: Option<Name<'a>>,
    /// The address or the host that the reader came from. Only the host is kept.
    #[serde(borrow)]
    referrer: Option<Name<'a>>,
    /// From the link that the reader followed.
    #[serde(borrow)]
    utm_source: Option<Name<'a>>,
    /// From the same link.
    #[serde(borrow)]
    utm_campaign: Option<Name<'a>>,
}

impl Visit<'_> {
    fn read_attribution(&self, app: &App, headers: &HeaderMap) -> Attribution {
        let texts = [&self.referrer, &self.utm_source, &self.utm_campaign]
            .map(|field| field.as_ref().map(Name::to_text));
        let [referrer, utm_source, utm_campaign] = texts.each_ref().map(Option::as_deref);
        let page = referrer.and_then(|_| {
            app.catalog.index().find(self.kind, &self.id.to_text())?.1.url().map(String::from)
        });
        let own_hosts = || client::get_own_hosts(headers, &app.settings, page.as_deref());
        Attribution::new(ReferrerParams { referrer, utm_source, utm_campaign }, own_hosts)
    }
}

/// Text, or a whole number that stands for its digits.
#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected text or a whole number")]
enum Name<'a> {
    #[serde(borrow)]
    Text(Cow<'a, str>),
    Number(u64),
}

impl Name<'_> {
    fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Number(number) => number.to_string().into(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Outcomes {
    /// One for each visit, in order.
    outcomes: Vec<Outcome>,
}

/// Count members' visits
///
/// One bad visit refuses the whole batch. After a 503 or no answer, send the same batch again:
/// it adds nothing twice.
#[utoipa::path(post, path = "/api/v1/visits", operation_id = "visits", request_body = Visits, security(("key" = [])), responses(
    (status = 200, description = "Every visit has been dealt with", body = Outcomes),
    (status = "4XX", description = "Nothing was counted", body = Problem, content_type = "application/problem+json"),
    (status = 503, description = "Send it again", body = Problem, content_type = "application/problem+json"),
))]
pub async fn record_visits(
    State(app): State<App>,
    _: CountKey,
    headers: HeaderMap,
    body: Body,
) -> Result<Json<Outcomes>> {
    let body = body::read_body(body, MAX_BODY_BYTES).await?;
    let Visits { visits } = body::parse_json(&body)?;
    check_batch_length(visits.len())?;
    let texts: Vec<_> = visits
        .iter()
        .map(|visit| {
            (visit.id.to_text(), visit.member.to_text(), visit.nonce.as_ref().map(Name::to_text))
        })
        .collect();
    let visits = visits.iter().zip(&texts).map(|(visit, (id, member, nonce))| MemberVisit {
        kind: visit.kind,
        id,
        member,
        at: visit.at,
        attribution: visit.read_attribution(&app, &headers),
        nonce: nonce.as_deref(),
    });
    Ok(Json(Outcomes {
        outcomes: app.counter.record_member_visits(&visits.collect::<Vec<_>>()).await?,
    }))
}
