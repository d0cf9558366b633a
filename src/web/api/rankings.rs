//! `GET /api/v1/rankings`, and its event stream.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use futures::stream::BoxStream;
use serde_json::Value;

use super::etag;
use crate::base::error::Result;
use crate::ranking::reader::board::{Board, Ranking};
use crate::web::http::App;
use crate::web::http::events::SseResponder;
use crate::web::http::problem::Problem;
use crate::web::http::read_access::ReadAccess;
use crate::web::http::streams::{EventData, MIN_EVENT_INTERVAL, Topic, TopicClass};
use crate::web::parameters::filter::FilterParams;
use crate::web::parameters::ranking::{DEFAULT_LIMIT, RankingParams, RankingRequest, RowParams};

/// Read a ranking
#[utoipa::path(get, path = "/api/v1/rankings", operation_id = "rankings", params(RankingParams, FilterParams, RowParams), responses(
    (status = 200, description = "The ranking", body = Ranking),
    (status = 304, description = "It still has the ETag in `If-None-Match`"),
    (status = "4XX", description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub async fn get_ranking(
    State(app): State<App>,
    access: ReadAccess,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response> {
    let request = RankingRequest::parse(&app, &access, &uri, None, DEFAULT_LIMIT).await?;
    let (board, limit) = (app.boards.get(&request.query).await?, request.limit);
    Ok(match build_custom_json(&app, &request, &board).await? {
        None => etag::respond_with_etag(&headers, board.digest(limit), || board.to_json(limit)),
        Some(json) => etag::respond_with_json_bytes(&headers, json),
    })
}

/// The ranking with extra fields or without view counts. It is `None` for most requests, which can use
/// the board's own JSON.
async fn build_custom_json(
    app: &App,
    request: &RankingRequest,
    board: &Board,
) -> Result<Option<Bytes>> {
    if request.fields.is_empty() && request.shows_views {
        return Ok(None);
    }
    let version = (board.digest(request.limit), RankingRequest::get_fields_version(app));
    let json = app.caches.rankings.get(request, version, async || {
        let mut ranking: Value =
            serde_json::from_slice(&board.to_json(request.limit)).unwrap_or_default();
        let mut extra_fields = request.load_extra_fields(app, board).await?.into_iter();
        for row in
            ranking["items"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut)
        {
            row.retain(|name, _| name != "views" || request.shows_views);
            for (name, value) in request.fields.iter().zip(extra_fields.next().unwrap_or_default())
            {
                row.entry(name.as_str()).or_insert(value);
            }
        }
        Ok(ranking.to_string().into())
    });
    json.await.map(Some)
}

/// Follow a ranking
///
/// Server-sent events. Each holds the JSON of `/api/v1/rankings`: one at once, then one for each
/// change, and the same again after 15 quiet seconds.
#[utoipa::path(get, path = "/api/v1/rankings/stream", operation_id = "stream", params(RankingParams, FilterParams, RowParams), responses(
    (status = 200, description = "An endless stream", body = String, content_type = "text/event-stream"),
    (status = "4XX", description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub async fn stream_ranking(
    State(app): State<App>,
    access: ReadAccess,
    sse: SseResponder,
    uri: Uri,
) -> Result<Response> {
    let events = subscribe_to_ranking(&app, &access, &uri).await?;
    sse.respond(access.take_while_authorized(app, events))
}

pub(super) async fn subscribe_to_ranking(
    app: &App,
    access: &ReadAccess,
    uri: &Uri,
) -> Result<BoxStream<'static, EventData>> {
    let request = RankingRequest::parse(app, access, uri, None, DEFAULT_LIMIT).await?;
    let name = format!("api {request:?}");
    let topic = Topic {
        class: TopicClass::for_query(&request.query, None),
        name,
        min_interval: MIN_EVENT_INTERVAL,
    };
    let shared = Arc::new((app.clone(), request));
    let events = app.streams.subscribe(topic, move || {
        let shared = shared.clone();
        async move {
            let (app, request) = &*shared;
            let board = app.boards.get(&request.query).await?;
            let json = build_custom_json(app, request, &board).await?;
            let json = json.unwrap_or_else(|| board.to_json(request.limit));
            Ok(String::from_utf8_lossy(&json).into())
        }
    });
    events.await
}
