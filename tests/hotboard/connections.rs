//! Idle and stalled connections, and `Cache-Control` headers.

use reqwest::Method;
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::process::Installation;
use crate::support::{Client, TestSite, wait_until, with_timeout};

/// Sends only the bytes `sent` of an upload's body, and returns the response after the server's
/// timeout.
pub async fn stall_upload(site: &Client, editor: &Editor<'_>, sent: &str) -> String {
    let head = format!(
        "POST /editor/import HTTP/1.1\r\ncookie: hotboard_editor={}\r\nsec-fetch-site: same-origin\r\n\
         content-type: multipart/form-data; boundary=b\r\ncontent-length: 9999\r\n\r\n",
        editor.session.expose()
    );
    let (mut socket, mut response) = (site.send_raw(&(head + sent)).await, String::new());
    with_timeout("the server to close the upload", socket.read_to_string(&mut response))
        .await
        .unwrap();
    response
}

#[tokio::test]
async fn a_stalled_upload_times_out() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let part =
        "--b\r\ncontent-disposition: form-data; name=\"file\"; filename=\"a.csv\"\r\n\r\nid,";
    let stalls = ["", &part[..20], part].map(|sent| stall_upload(&site, &editor, sent));
    for response in futures::future::join_all(stalls).await {
        assert!(response.contains("timed out"), "{response:.200}");
    }
}

#[tokio::test]
async fn idle_connections_are_evicted_but_streams_are_not() {
    let installation = Installation::embedded();
    installation.import_articles(1);
    let server = installation.serve(&[]);
    let client = &server.client;
    let mut stream = client.get("/api/v1/rankings/stream?window=day").await;
    let file_limit = Rlimit { current: Some(150), maximum: Some(150) };
    prlimit(Some(Pid::from_child(&server.process.0)), Resource::Nofile, file_limit).unwrap();

    let mut idle: Vec<TcpStream> = Vec::new();
    for sent in ["", "GET /healthz HTTP/1.1\r\n\r\n", "GET /heal"].into_iter().cycle().take(900) {
        idle.push(client.send_raw(sent).await);
    }
    wait_until("a visit is accepted", async || {
        client.build_visit("0", 1).send().await.is_ok_and(|response| response.status() == 200)
    })
    .await;
    assert_eq!(send_visit(client.build_visit("0", 1)).await, "duplicate");
    wait_until("the stream shows the view", async || {
        String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap()).contains("\"views\":1")
    })
    .await;
}

#[tokio::test]
async fn only_static_files_may_be_cached_publicly() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let pages = ["/", "/popular", "/articles", "/articles/a", "/articles/b", "/embed", "/api/docs"];
    let others = ["/language/ko", "/editor/sign-in", "/images/absent.png", "/readyz", "/absent.js"];
    let shared = ["/hotboard.js", "/embed.js", "/favicon.svg", "/covers/article/1"];
    for path in pages.iter().chain(&others).chain(&shared) {
        let response = site.request(Method::GET, path).send().await.unwrap();
        let cache_control = response.headers()["cache-control"].to_str().unwrap();
        let is_private = cache_control.starts_with("private") || cache_control == "no-store";
        assert_eq!(is_private, !shared.contains(path), "{path}: {cache_control}");
    }
}
