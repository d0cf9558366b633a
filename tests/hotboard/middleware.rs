//! Panics, CORS, timeouts, content negotiation, and the routes of the kinds.

use std::io::{Read, Seek};
use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
use reqwest::Method;
use server_fn::ServerFn;
use tokio::io::AsyncReadExt;

use crate::support::client::get_problem;
use crate::support::{TestSite, with_timeout};

const OTHER_ORIGIN: &str = "https://news.example";

#[server]
async fn always_panic() -> Result<(), ServerFnError> {
    panic!("a bug in {}", "a handler")
}

#[server]
async fn never_respond() -> Result<(), ServerFnError> {
    std::future::pending().await
}

#[tokio::test]
async fn a_panic_is_logged_and_becomes_a_500_problem() {
    let site = TestSite::start().await;
    let log = Arc::new(tempfile::tempfile().unwrap());
    let subscriber = tracing_subscriber::fmt().with_writer(log.clone()).finish();
    let _guard = tracing::subscriber::set_default(subscriber);

    let (status, detail) = get_problem(site.request(Method::POST, AlwaysPanic::PATH)).await;
    assert_eq!(status, 500);
    assert!(!detail.contains("a bug"), "{detail}");
    let (mut file, mut text) = (&*log, String::new());
    file.rewind().and_then(|()| file.read_to_string(&mut text)).unwrap();
    assert!(text.contains("panicked") && text.contains("a bug in a handler"), "{text}");
}

#[tokio::test]
async fn a_request_that_takes_a_minute_becomes_a_503_problem() {
    let site = TestSite::start().await;
    let request = site.request(Method::POST, NeverRespond::PATH).timeout(Duration::from_secs(90));
    assert_eq!(get_problem(request).await, (503, "the request timed out".into()));
}

#[tokio::test]
async fn a_request_head_over_32_kilobytes_is_rejected() {
    let site = TestSite::start().await;
    // Exactly the limit and still incomplete, so that no unread byte causes a connection reset.
    let head = format!("{:x<32768}", "GET /healthz HTTP/1.1\r\npadding: ");
    let mut status_line = [0; 12];
    let mut socket = site.send_raw(&head).await;
    with_timeout("the status line", socket.read_exact(&mut status_line)).await.unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 431");
}

#[tokio::test]
async fn any_origin_may_read_public_routes() {
    let site = TestSite::start().await;
    for path in ["/api/v1/rankings?window=day", "/api/v1/rankings?typo=1", "/hotboard.js"] {
        let response = site.get(path).await;
        assert_eq!(response.headers()["access-control-allow-origin"], "*", "{path}");
        let preflight = site.request(Method::OPTIONS, path).send().await.unwrap();
        assert!(preflight.status().is_success(), "{path}");
        assert_eq!(preflight.headers()["access-control-allow-headers"], "*", "{path}");
    }
}

#[tokio::test]
async fn other_routes_send_no_cors_headers() {
    let site = TestSite::start().await;
    for path in ["/api/v1/kinds", "/", "/editor/sign-in", "/absent/page", "/api/absent", "//"] {
        let response =
            site.request_with_key(Method::GET, path).header("origin", OTHER_ORIGIN).send().await;
        assert!(!response.unwrap().headers().contains_key("access-control-allow-origin"), "{path}");
    }
}

#[tokio::test]
async fn a_rejected_origin_can_read_its_rejection() {
    let site = TestSite::start().await;
    for request in [site.build_visit("a", 1), site.build_heartbeat("a", 1, 0, true)] {
        let response = request.header("origin", OTHER_ORIGIN).send().await.unwrap();
        assert_eq!(response.status(), 403);
        assert_eq!(response.headers()["access-control-allow-origin"], OTHER_ORIGIN);
        assert_eq!(response.headers()["access-control-allow-credentials"], "true");
    }
}

#[tokio::test]
async fn a_preflight_of_a_counting_route_fails() {
    let site = TestSite::start().await;
    for path in ["/api/visit", "/api/heartbeat"] {
        let preflight = site.request(Method::OPTIONS, path).header("origin", OTHER_ORIGIN);
        let response = preflight.send().await.unwrap();
        assert_eq!(response.status(), 405, "{path}");
        assert_eq!(response.headers()["allow"], "POST");
        assert!(!response.headers().contains_key("access-control-allow-origin"));
    }
}

#[tokio::test]
async fn assets_have_the_preferred_encoding() {
    let site = TestSite::start().await;
    for (path, accepted, expected) in [
        ("/assets/1/hotboard.css", "gzip, br", Some("br")),
        ("/assets/1/hotboard.css", "gzip;q=0.8, br;q=0", Some("gzip")),
        ("/assets/1/hotboard.css", "identity", None),
        ("/embed.js", "gzip, br", Some("gzip")),
    ] {
        let request = site.request(Method::GET, path).header("accept-encoding", accepted);
        let response = request.send().await.unwrap().error_for_status().unwrap();
        let encoding = response.headers().get("content-encoding");
        assert_eq!(encoding.map(|value| value.to_str().unwrap()), expected, "{path} {accepted}");
        assert_eq!(response.headers()["vary"], "accept-encoding");
    }
}

#[tokio::test]
async fn kind_routes_leave_other_paths_their_statuses() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b%2Fc"]).await;
    for (method, path, expected) in [
        (Method::GET, "/articles/", 200),
        (Method::GET, "/articles/a/", 200),
        (Method::GET, "/articles/b/c", 200),
        (Method::GET, "/apartments", 200),
        (Method::POST, "/articles/a", 405),
        (Method::POST, "/absent", 404),
        (Method::GET, "/editor/absent", 404),
        (Method::GET, "/assets/1/absent.js", 404),
        (Method::GET, "/popular/", 308),
        (Method::GET, "/editor/items/", 308),
    ] {
        let response = site.request(method.clone(), path).send().await.unwrap();
        assert_eq!(response.status(), expected, "{method} {path}");
    }
}

#[tokio::test]
async fn an_error_for_a_static_file_is_not_publicly_cacheable() {
    let site = TestSite::start().await;
    for path in ["/hotboard.js", "/embed.js", "/assets/any/page.js"] {
        for (name, value, status) in [("if-match", "\"x\"", 412), ("range", "bytes=99999999-", 416)]
        {
            let response =
                site.request(Method::GET, path).header(name, value).send().await.unwrap();
            assert_eq!(response.status(), status, "{path}");
            assert_eq!(response.headers()["cache-control"], "private, no-cache", "{path}");
        }
    }
}

#[tokio::test]
async fn a_stream_does_not_keep_its_connection_alive() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for path in ["/api/v1/rankings/stream?window=day", "/api/v1/readers/stream?kind=article&id=a"] {
        assert_eq!(site.get(path).await.headers()["connection"], "close", "{path}");
    }
}
