//! A mock webhook receiver, on loopback.

use std::collections::VecDeque;
use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode, Uri};
use parking_lot::Mutex;
use serde_json::Value;

use super::wait_until;

/// In place of a status: the request gets no response.
pub const NO_RESPONSE: u16 = 0;

#[derive(Clone)]
pub struct ReceivedRequest {
    pub uri: String,
    pub headers: HeaderMap,
    pub body: String,
    pub status: u16,
}

impl ReceivedRequest {
    pub fn json(&self) -> Value {
        self.body.parse().unwrap()
    }

    pub fn id(&self) -> &str {
        self.headers["webhook-id"].to_str().unwrap()
    }
}

#[derive(Clone, Default)]
pub struct Receiver {
    pub origin: String,
    statuses: Arc<Mutex<VecDeque<u16>>>,
    requests: Arc<Mutex<Vec<ReceivedRequest>>>,
}

impl Receiver {
    /// Responds with `statuses` in order, and then with 200.
    pub async fn start(statuses: &[u16]) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let receiver = Self {
            origin: format!("http://{}", listener.local_addr().unwrap()),
            ..Self::default()
        };
        receiver.statuses.lock().extend(statuses);
        let served = receiver.clone();
        let handler = async move |uri: Uri, headers: HeaderMap, body: String| {
            let status = served.statuses.lock().pop_front().unwrap_or(200);
            served.requests.lock().push(ReceivedRequest {
                uri: uri.to_string(),
                headers,
                body,
                status,
            });
            let Ok(status) = StatusCode::from_u16(status) else {
                return std::future::pending().await;
            };
            (
                status,
                [
                    ("location", "/elsewhere"),
                    ("retry-after", if status == 429 { "600" } else { "" }),
                ],
            )
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        receiver
    }

    pub fn requests(&self) -> Vec<ReceivedRequest> {
        self.requests.lock().clone()
    }

    /// Waits for the request with this one-based `number`.
    pub async fn wait_for_request(&self, number: usize) -> ReceivedRequest {
        wait_until(&format!("request {number} arrives"), async || self.requests().len() >= number)
            .await;
        self.requests().swap_remove(number - 1)
    }
}
