//! An HTTP client for Hotboard's public routes.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

pub const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/// For a response's headers, and for each chunk of its body.
const READ_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Client {
    pub base_url: String,
    pub key: String,
    http: reqwest::Client,
}

impl Client {
    pub fn new(base_url: String, key: String) -> Self {
        hotboard::storage::install_tls_provider();
        let http = reqwest::Client::builder()
            .no_proxy()
            .no_gzip()
            .read_timeout(READ_TIMEOUT)
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none());
        Self { base_url, key, http: http.build().unwrap() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base_url))
    }

    /// Opens a new connection, and sends exactly `request`.
    pub async fn send_raw(&self, request: &str) -> TcpStream {
        let mut socket = TcpStream::connect(&self.base_url["http://".len()..]).await.unwrap();
        socket.write_all(request.as_bytes()).await.unwrap();
        socket
    }

    pub fn request_with_key(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, path).bearer_auth(&self.key)
    }

    pub async fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().await.unwrap()
    }

    pub async fn get_text(&self, path: &str) -> String {
        self.get(path).await.error_for_status().unwrap().text().await.unwrap()
    }

    pub async fn get_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.get_text(path).await).unwrap()
    }

    /// `item` is a kind and an encoded id, such as `article/a`.
    pub async fn put_item(&self, item: &str, fields: Value) -> Value {
        let response = self
            .request_with_key(Method::PUT, &format!("/api/v1/items/{item}"))
            .json(&fields)
            .send()
            .await
            .unwrap();
        assert!(response.status().is_success(), "{}", response.text().await.unwrap());
        response.json().await.unwrap()
    }

    /// Each field is written as on the command line, such as `minutes:number:min`.
    pub async fn define_kind(&self, kind: &str, fields: &[&str]) {
        let fields = fields.iter().map(|field| {
            let mut parts = field.split(':');
            json!({ "name": parts.next(), "type": parts.next(), "unit": parts.next() })
        });
        let request = self.request_with_key(Method::PUT, &format!("/api/v1/kinds/{kind}"));
        let response =
            request.json(&json!({ "fields": fields.collect::<Vec<_>>() })).send().await.unwrap();
        assert!(response.status().is_success(), "{}", response.text().await.unwrap());
    }

    pub async fn get_item(&self, item: &str) -> Value {
        let response =
            self.request_with_key(Method::GET, &format!("/api/v1/items/{item}")).send().await;
        response.unwrap().error_for_status().unwrap().json().await.unwrap()
    }

    pub async fn put_articles(&self, ids: &[&str]) {
        for id in ids {
            self.put_item(&format!("article/{id}"), json!({ "title": format!("Title of {id}") }))
                .await;
        }
    }

    pub async fn delete_item(&self, item: &str) {
        let response =
            self.request_with_key(Method::DELETE, &format!("/api/v1/items/{item}")).send().await;
        assert_eq!(response.unwrap().status(), 204);
    }

    /// A page's visit, with no user agent yet.
    pub fn build_bare_visit(&self, fields: &[(&str, &str)]) -> RequestBuilder {
        self.request(Method::POST, "/api/visit").form(fields)
    }

    /// A browser's visit to an article, by the reader with this number.
    pub fn build_visit(&self, id: &str, reader: u64) -> RequestBuilder {
        self.build_bare_visit(&[
            ("kind", "article"),
            ("id", id),
            ("token", &format!("{reader:032x}")),
        ])
        .header("user-agent", BROWSER)
    }

    /// The same through a proxy, which names one public IP for every visitor.
    pub fn build_visit_from_one_ip(&self, id: &str, reader: u64) -> RequestBuilder {
        self.build_visit(id, reader).header("x-forwarded-for", "198.51.100.1")
    }

    /// A heartbeat from the only tab of `reader`, who has a unique client IP.
    pub fn build_heartbeat(
        &self,
        id: &str,
        reader: u32,
        number: u32,
        is_here: bool,
    ) -> RequestBuilder {
        let (token, client_ip) =
            (format!("{reader:032x}"), std::net::Ipv4Addr::from((11 << 24) + reader));
        let fields = [
            ("kind", "article"),
            ("id", id),
            ("token", &token),
            ("tab", "1"),
            ("number", &number.to_string()),
            ("here", &is_here.to_string()),
        ];
        let request = self.request(Method::POST, "/api/heartbeat").form(&fields);
        request.header("user-agent", BROWSER).header("x-forwarded-for", client_ip.to_string())
    }

    pub async fn wait_for_readers<const N: usize>(&self, expected: [(&str, i64); N]) {
        let description = format!("the readers are {expected:?}");
        super::wait_until(&description, async || {
            self.get_board("reading").await == super::to_rows(expected)
        })
        .await;
    }

    pub fn build_batch(&self, visits: impl IntoIterator<Item = Value>) -> RequestBuilder {
        self.request_with_key(Method::POST, "/api/v1/visits")
            .json(&json!({ "visits": Vec::from_iter(visits) }))
    }

    pub async fn send_batch(&self, visits: impl IntoIterator<Item = Value>) -> Vec<String> {
        let reply: Value = self.build_batch(visits).send().await.unwrap().json().await.unwrap();
        serde_json::from_value(reply["outcomes"].clone()).unwrap_or_else(|_| panic!("{reply}"))
    }

    /// Adds views by readers who have never been seen.
    pub async fn add_views(&self, item: &str, count: usize) {
        static MEMBERS: AtomicU64 = AtomicU64::new(0);
        let (kind, id) = item.split_once('/').unwrap_or(("article", item));
        let visit = |_| json!({ "kind": kind, "id": id, "member": MEMBERS.fetch_add(1, Ordering::Relaxed) });
        assert_eq!(self.send_batch((0..count).map(visit)).await, vec!["counted"; count]);
    }

    /// The ids and views of a ranking. `query` is the window and any further parameters.
    pub async fn get_board(&self, query: &str) -> Vec<(String, i64)> {
        let ranking = self.get_json(&format!("/api/v1/rankings?window={query}")).await;
        let row =
            |row: &Value| (row["id"].as_str().unwrap().into(), row["views"].as_i64().unwrap());
        ranking["items"].as_array().unwrap().iter().map(row).collect()
    }

    /// The same for a facet's values.
    pub async fn get_facet_board(&self, name: &str, query: &str) -> Vec<(String, i64)> {
        let ranking = self.get_json(&format!("/api/v1/facets/{name}?window={query}")).await;
        let row =
            |row: &Value| (row["value"].as_str().unwrap().into(), row["views"].as_i64().unwrap());
        ranking["values"].as_array().unwrap().iter().map(row).collect()
    }

    pub async fn get_readiness(&self) -> String {
        self.get("/readyz").await.text().await.unwrap()
    }

    pub async fn is_stale(&self) -> bool {
        self.get_json("/api/v1/rankings?window=all").await["stale"] == true
    }

    pub async fn get_total(&self, id: &str) -> i64 {
        self.get_json(&format!("/api/v1/views?kind=article&id={id}")).await["views"][id]
            .as_i64()
            .unwrap()
    }
}

pub async fn send_visit(visit: RequestBuilder) -> String {
    let reply: Value = visit.send().await.unwrap().json().await.unwrap();
    reply["outcome"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
}

/// The status and the detail of a request that is refused.
pub async fn get_problem(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "application/problem+json");
    let status = response.status().as_u16();
    (status, response.json::<Value>().await.unwrap()["detail"].as_str().unwrap().into())
}

pub async fn assert_refused(request: RequestBuilder, status: u16, cause: &str) {
    let (actual_status, detail) = get_problem(request).await;
    assert!(
        actual_status == status && detail.contains(cause),
        "expected {status} {cause:?}, got {actual_status} {detail:?}"
    );
}
