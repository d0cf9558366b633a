//! `GET /live`: the event stream that updates a board's island.

use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use serde::Deserialize;

use super::board::BoardRequest;
use super::item_stats::load_item_stats;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::language::Language;
use crate::web::http::App;
use crate::web::http::events::{SseResponder, encode_json};
use crate::web::http::query::Query;
use crate::web::http::read_access::ReadAccess;
use crate::web::http::streams::{MIN_EVENT_INTERVAL, Topic, TopicClass};
use crate::web::parameters::ranking::{DEFAULT_LIMIT, RankingRequest};

#[derive(Deserialize)]
pub struct StreamParams {
    language: String,
    compact: bool,
    /// On a detail page, the item whose counters are sent with the board.
    item: Option<ItemNo>,
}

pub async fn stream_board(
    State(app): State<App>,
    access: ReadAccess,
    sse: SseResponder,
    uri: Uri,
    Query(StreamParams { language, compact, item }): Query<StreamParams>,
) -> Result<Response> {
    let request = BoardRequest {
        ranking: RankingRequest::parse(&app, &access, &uri, None, DEFAULT_LIMIT).await?,
        language: Language::from_tag(&language).unwrap_or(Language::ENGLISH),
        is_compact: compact,
    };
    let (publisher_app, item) = (app.clone(), item.filter(|_| access.can_see_views()));
    let class = TopicClass::for_query(&request.ranking.query, item);
    let topic = Topic {
        class,
        name: format!("page {request:?} {item:?}"),
        min_interval: MIN_EVENT_INTERVAL,
    };
    let updates = app.streams.subscribe(topic, move || {
        let (app, request) = (publisher_app.clone(), request.clone());
        async move {
            let board = app.boards.get(&request.ranking.query).await?;
            let mut view =
                request.build_view(&app, &board, request.get_status(&app, &board)).await?;
            if let Some(item) = item {
                view.standing = Some(load_item_stats(&app, item, request.language).await?);
            }
            Ok(encode_json(&view))
        }
    });
    sse.respond(access.take_while_authorized(app.clone(), updates.await?))
}
