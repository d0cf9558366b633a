//! `GET /api/v1/readers/stream`.

use std::time::Duration;

use axum::extract::State;
use axum::response::Response;
use axum::response::sse::Event;
use serde::Deserialize;
use serde_json::json;
use utoipa::IntoParams;

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::App;
use crate::web::http::events::{SseResponder, encode_json};
use crate::web::http::problem::Problem;
use crate::web::http::query::Query;
use crate::web::http::read_access::ReadAccess;
use crate::web::http::stream_limiter::get_stream_capacity;
use crate::web::http::streams::{MIN_EVENT_INTERVAL, Topic, TopicClass};

/// Each reader of a page may hold one of these streams. Once a quarter of the capacity is in use, a
/// stream ends after its first event and the browser reconnects after this delay. That leaves the
/// remaining capacity to boards and the dashboard.
const RECONNECT_DELAY: Duration = Duration::from_secs(25);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReadersParams {
    #[param(inline)]
    kind: Kind,
    /// The item's id, or its page's address.
    id: String,
}

/// Follow how many are reading an item
///
/// Server-sent events such as `{"readers":12}`: one at once, then one for each change. An unknown item
/// has 0, and the figure is null while it is not known.
#[utoipa::path(get, path = "/api/v1/readers/stream", operation_id = "readers", params(ReadersParams), responses(
    (status = 200, description = "An endless stream", body = String, content_type = "text/event-stream"),
    (status = "4XX", description = "A parameter is wrong", body = Problem, content_type = "application/problem+json"),
))]
pub async fn stream_readers(
    State(app): State<App>,
    access: ReadAccess,
    sse: SseResponder,
    Query(ReadersParams { kind, id }): Query<ReadersParams>,
) -> Result<Response> {
    access.require(AccessLevel::Boards)?;
    app.catalog.resolve_schema(&app.site, kind).await?;
    let item = app
        .site
        .poller
        .find_or_refresh(|| app.catalog.find_public_item(kind, &id, app.site.clock.now()))
        .await?;
    let (item, presence) = (item.unwrap_or(ItemNo::NONE), app.presence.clone());
    let build_data = move || {
        encode_json(
            &json!({ "readers": presence.current_readers().map(|readers| readers.get_count(item)) }),
        )
    };
    if app.streams.open_count() >= get_stream_capacity() / 4 {
        let event = Event::default().retry(RECONNECT_DELAY).data(build_data());
        return sse.respond_with_events(1, futures::stream::iter([event]));
    }
    let topic = Topic {
        class: TopicClass::Filtered,
        name: format!("readers {item}"),
        min_interval: MIN_EVENT_INTERVAL,
    };
    let events = app.streams.subscribe(topic, move || std::future::ready(Ok(build_data()))).await?;
    sse.respond(access.take_while_authorized(app.clone(), events))
}
