//! A mock of the owner's website, on loopback.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::{StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse};
use parking_lot::Mutex;

type MockResponse = (u16, Vec<(&'static str, String)>, Vec<u8>);

#[derive(Clone)]
pub struct MockBlog {
    pub origin: String,
    responses: Arc<Mutex<HashMap<String, MockResponse>>>,
    pub requests: Arc<Mutex<Vec<String>>>,
}

impl MockBlog {
    /// A request gets the response set for its path and query, for its path, or for its directory
    /// and `*`. `{address}` in a body is replaced with the request's path and query.
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let blog = Self { origin, responses: Arc::default(), requests: Arc::default() };
        let served = blog.clone();
        let handler = move |uri: Uri| std::future::ready(served.respond(&uri));
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        blog
    }

    fn respond(&self, uri: &Uri) -> axum::response::Response {
        self.requests.lock().push(uri.to_string());
        let keys = [
            uri.to_string(),
            uri.path().into(),
            format!("{}/*", uri.path().rsplit_once('/').unwrap().0),
        ];
        let response = keys.iter().find_map(|key| self.responses.lock().get(key).cloned());
        let (status, headers, mut body) = response.unwrap_or((404, Vec::new(), Vec::new()));
        if let Ok(text) = str::from_utf8(&body) {
            body = text.replace("{address}", &uri.to_string()).into();
        }
        (
            StatusCode::from_u16(status).unwrap(),
            AppendHeaders(headers),
            axum::body::Body::from(body),
        )
            .into_response()
    }

    pub fn build_url(&self, path: &str) -> String {
        format!("{}{path}", self.origin)
    }

    pub fn set_response(
        &self,
        path: &str,
        status: u16,
        headers: &[(&'static str, &str)],
        body: impl AsRef<[u8]>,
    ) {
        let headers = headers.iter().map(|&(name, value)| (name, value.into())).collect();
        self.responses.lock().insert(path.into(), (status, headers, body.as_ref().into()));
    }

    pub fn set_page(&self, path: &str, title: &str, html: &str) {
        self.set_response(
            path,
            200,
            &[("content-type", "text/html")],
            format!("<title>{title}</title>{html}"),
        );
    }

    pub fn set_article(&self, path: &str, title: &str, html: &str) {
        self.set_page(path, title, &format!("<meta property=og:type content=article>{html}"));
    }

    pub fn set_redirect(&self, path: &str, status: u16, to: &str) {
        self.set_response(path, status, &[("location", to)], "");
    }
}
