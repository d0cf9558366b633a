//! Responses of server-sent events.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};
use serde::Serialize;

use super::App;
use super::client_ip::find_client_ip;
use super::stream_limiter::StreamLimiter;
use super::streams::EventData;
use crate::base::error::Result;
use crate::base::ip::ClientIp;

pub fn encode_json(value: &impl Serialize) -> EventData {
    serde_json::to_string(value).unwrap_or_default().into()
}

/// An extractor that builds a stream response, and counts it towards its client's limit.
pub struct SseResponder {
    limiter: Arc<StreamLimiter>,
    client_ip: ClientIp,
    is_head_request: bool,
}

impl FromRequestParts<App> for SseResponder {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Infallible> {
        let client_ip = find_client_ip(parts, &app.settings);
        Ok(Self {
            limiter: app.stream_limiter.clone(),
            client_ip,
            is_head_request: parts.method == Method::HEAD,
        })
    }
}

impl SseResponder {
    /// Sends each element of `events` as the `data` field of one event.
    pub fn respond(
        self,
        events: impl Stream<Item = EventData> + Send + 'static,
    ) -> Result<Response> {
        self.respond_with_events(1, events.map(|data| Event::default().data(data)))
    }

    /// For `events` that merge `topic_count` topics, each of which counts towards the limit.
    pub fn respond_with_events(
        self,
        topic_count: usize,
        events: impl Stream<Item = Event> + Send + 'static,
    ) -> Result<Response> {
        let permit = self.limiter.acquire(self.client_ip, topic_count)?;
        let events = events.map(move |event| {
            // The closure owns the permit, which is therefore released when the stream is dropped.
            let _permit = &permit;
            Ok::<_, Infallible>(event)
        });
        let headers = [
            ("cache-control", "no-store, no-transform"),
            // Disables nginx's response buffering.
            ("x-accel-buffering", "no"),
        ];
        // Otherwise a finished stream would keep its connection, outside the stream limit.
        let close = (!self.is_head_request).then_some([("connection", "close")]);
        Ok((headers, close, Sse::new(events)).into_response())
    }
}
