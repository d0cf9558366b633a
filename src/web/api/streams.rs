//! Several rankings on one connection, for a page with several lists.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use axum::response::sse::Event;
use futures::stream::{self, BoxStream, StreamExt};
use serde::Deserialize;
use utoipa::IntoParams;

use super::rankings;
use crate::base::error::{Error, Result};
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::http::events::{SseResponder, encode_json};
use crate::web::http::fields::Fields;
use crate::web::http::problem::Problem;
use crate::web::http::query::Query;
use crate::web::http::read_access::ReadAccess;
use crate::web::http::streams::EventData;
use crate::web::parameters::ranking::RankingRequest;

const MAX_LISTS: usize = 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RankingStreamsParams {
    /// The query of a ranking, encoded once more. It may be repeated.
    #[serde(default)]
    #[param(required = true, min_items = 1, max_items = 20)]
    list: Vec<String>,
    /// An id or address that each list with `exclude_current=true` in its query leaves out. It may be repeated.
    #[serde(default)]
    #[param(max_items = 10)]
    current: Vec<String>,
}

/// Follow several rankings
///
/// As `/api/v1/rankings/stream`, but each event's `id` is its list's place, from 0. A list whose query
/// is wrong has one event, which holds the problem.
#[utoipa::path(get, path = "/api/v1/rankings/streams", operation_id = "streams", params(RankingStreamsParams), responses(
    (status = 200, description = "An endless stream", body = String, content_type = "text/event-stream"),
    (status = "4XX", description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub async fn stream_rankings(
    State(app): State<App>,
    access: ReadAccess,
    sse: SseResponder,
    Query(params): Query<RankingStreamsParams>,
) -> Result<Response> {
    access.require(AccessLevel::Ranks)?;
    if !(1..=MAX_LISTS).contains(&params.list.len()) {
        return Err(Error::Invalid(format!("send list from 1 to {MAX_LISTS} times").into()));
    }
    let mut lists = Vec::new();
    for (index, query) in params.list.iter().enumerate() {
        let events = match subscribe_to_list(&app, &access, query, &params.current).await {
            Ok(events) => events,
            Err(error) if error.is_outage() => return Err(error),
            Err(error) => stream::iter([encode_json(&Problem::from(error))]).boxed(),
        };
        lists.push(events.map(move |data| Event::default().id(index.to_string()).data(data)));
    }
    let events = access.take_while_authorized(app, stream::select_all(lists));
    sse.respond_with_events(params.list.len(), events)
}

async fn subscribe_to_list(
    app: &App,
    access: &ReadAccess,
    query: &str,
    current: &[String],
) -> Result<BoxStream<'static, EventData>> {
    let mut query = Fields::parse(query.as_bytes());
    if query.get("exclude_current") == Some("true") {
        query = current.iter().fold(query, |query, name| query.with_appended("exclude", name));
    }
    query.0.retain(|(name, _)| name != "exclude_current");
    if let Some((name, _)) =
        query.0.iter().find(|(name, _)| !RankingRequest::PARAMETERS.contains(&&**name))
    {
        return Err(Error::Invalid(format!("unknown parameter {name:.60?}").into()));
    }
    let uri: Uri =
        query.to_url("/").parse().map_err(|_| Error::Invalid("the query is too long".into()))?;
    rankings::subscribe_to_ranking(app, access, &uri).await
}
