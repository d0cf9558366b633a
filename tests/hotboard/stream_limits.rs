//! Open streams leave room for visits, and one client's streams for those of others.

use reqwest::{Method, Response};
use rustix::process::{Pid, Resource, Rlimit, prlimit};

use crate::support::client::send_visit;
use crate::support::process::Installation;
use crate::support::{Client, TestSite, wait_until};

const BOARD: &str = "/api/v1/rankings/stream?window=day";

async fn open_stream(client: &Client, path: &str, client_ip: &str) -> Response {
    let request = client.request(Method::GET, path).header("x-forwarded-for", client_ip);
    request.timeout(std::time::Duration::from_secs(60)).send().await.unwrap()
}

#[tokio::test]
async fn streams_leave_file_descriptors_for_visits() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    let server = installation.serve(&[]);
    let limit = Rlimit { current: Some(150), maximum: Some(150) };
    prlimit(Some(Pid::from_child(&server.process.0)), Resource::Nofile, limit).unwrap();

    let mut streams = Vec::new();
    for index in 0..200 {
        let response = open_stream(&server.client, BOARD, &format!("203.0.113.{index}")).await;
        streams.extend((response.status() != 503).then_some(response));
    }
    assert_eq!(streams.len(), 75);
    assert_eq!(send_visit(server.client.build_visit("0", 1)).await, "counted");
    assert_eq!(server.client.get("/healthz").await.status(), 200);
}

#[tokio::test]
async fn one_client_is_limited_on_every_stream_route() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 1).await;
    site.put_articles(&["a"]).await;
    let routes = [
        (BOARD, 5),
        ("/live?window=day&language=en&compact=false", 5),
        ("/api/v1/readers/stream?kind=article&id=a", 5),
        ("/api/v1/rankings/streams?list=window%3Dday&list=window%3Dall", 2),
    ];
    for (index, (path, allowed_count)) in routes.into_iter().enumerate() {
        let client_ip = format!("203.0.113.{index}");
        let mut streams = Vec::new();
        for _ in 0..allowed_count {
            streams.push(open_stream(&site, path, &client_ip).await.error_for_status().unwrap());
        }
        assert_eq!(open_stream(&site, path, &client_ip).await.status(), 429, "{path}");
        assert_eq!(open_stream(&site, path, "198.51.100.1").await.status(), 200);
        streams.pop();
        let is_admitted = async || open_stream(&site, path, &client_ip).await.status() == 200;
        wait_until("a closed stream frees its permit", is_admitted).await;
    }
}

#[tokio::test]
async fn streams_without_a_client_ip_share_no_limit() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 1).await;
    let mut streams = Vec::new();
    for _ in 0..10 {
        streams.push(open_stream(&site, BOARD, "10.0.0.1").await);
    }
    assert!(streams.iter().all(|stream| stream.status() == 200));
}
