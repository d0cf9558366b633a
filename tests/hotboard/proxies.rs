//! Finding the client IP behind hosting platforms, and behind proxies that hide it.

use std::process::Stdio;

use reqwest::Method;

use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::process::Installation;
use crate::support::servers::{ChildProcess, find_free_port};
use crate::support::{Client, TestSite, wait_until};

/// In a value, `READER` stands for the reader's IP and `FORGED` for one that the reader invents.
type Headers = &'static [(&'static str, &'static str)];

/// With a limit of one view, returns the outcomes of a second visitor who has another IP, and of
/// one who has the first visitor's IP.
async fn get_outcomes(client: &Client, item: usize, headers: Headers) -> [String; 2] {
    let send_visit = async |visitor: u64, host: u8| {
        let visit = client.build_visit(&item.to_string(), visitor);
        send_visit(headers.iter().fold(visit, |visit, (name, value)| {
            let value = value.replace("READER", &format!("203.0.113.{host}"));
            visit.header(*name, value.replace("FORGED", &format!("192.0.2.{visitor}")))
        }))
        .await
    };
    assert_eq!(send_visit(1, 1).await, "counted");
    [send_visit(2, 2).await, send_visit(3, 1).await]
}

async fn assert_limited_by_reader(variable: Option<(&'static str, &str)>, cases: &[Headers]) {
    let mut installation = Installation::embedded();
    installation.variables.extend(variable.map(|(name, value)| (name, value.into())));
    installation.import_articles(cases.len());
    let server = installation.serve(&["--address-limit", "1"]);
    for (item, headers) in cases.iter().enumerate() {
        let outcomes = get_outcomes(&server.client, item, headers).await;
        assert_eq!(outcomes, ["counted", "limited"], "{headers:?}");
    }
}

#[tokio::test]
async fn render_passes_on_the_reader() {
    const HEADERS: Headers = &[
        ("x-forwarded-for", "FORGED, READER, 172.71.0.1, 10.0.0.1"),
        ("cf-connecting-ip", "READER"),
        ("cf-worker", "onrender.com"),
    ];
    assert_limited_by_reader(Some(("RENDER", "true")), &[HEADERS]).await;
}

#[tokio::test]
async fn fly_passes_on_the_reader() {
    let cases: [Headers; 2] = [
        &[("x-forwarded-for", "FORGED, READER, 198.51.100.9"), ("fly-client-ip", "READER")],
        &[
            ("x-forwarded-for", "FORGED, READER, 162.158.0.1, 198.51.100.9"),
            ("fly-client-ip", "162.158.0.1"),
        ],
    ];
    assert_limited_by_reader(Some(("FLY_APP_NAME", "hot")), &cases).await;
}

#[tokio::test]
async fn railway_passes_on_the_reader() {
    const HEADERS: Headers =
        &[("x-forwarded-for", "FORGED, 198.51.100.9"), ("x-real-ip", "READER")];
    assert_limited_by_reader(Some(("RAILWAY_ENVIRONMENT_ID", "1")), &[HEADERS]).await;
}

#[tokio::test]
async fn cloudflare_names_the_reader_if_a_proxy_drops_the_hops() {
    let cases: [Headers; 3] = [
        &[("x-forwarded-for", "162.158.0.1"), ("cf-connecting-ip", "READER")],
        &[("x-real-ip", "162.158.0.1"), ("cf-connecting-ip", "READER")],
        // A Cloudflare Tunnel, which ends on this machine.
        &[("x-forwarded-for", "127.0.0.1"), ("cf-connecting-ip", "READER")],
    ];
    assert_limited_by_reader(None, &cases).await;
}

#[tokio::test]
async fn forged_headers_gain_nothing() {
    let cases: [Headers; 5] = [
        &[("x-forwarded-for", "READER"), ("cf-connecting-ip", "FORGED")],
        &[("x-forwarded-for", "READER"), ("fly-client-ip", "FORGED"), ("x-real-ip", "FORGED")],
        &[("x-forwarded-for", "10.0.0.1, READER")],
        &[("x-forwarded-for", "unknown, 162.158.0.1, READER"), ("cf-connecting-ip", "FORGED")],
        &[("x-forwarded-for", "FORGED, READER"), ("cf-worker", "onrender.com")],
    ];
    assert_limited_by_reader(None, &cases).await;
}

#[tokio::test]
async fn a_foreign_worker_cannot_pass_for_a_hidden_reader() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 1).await;
    site.put_articles(&["0"]).await;
    const HEADERS: Headers = &[
        ("x-forwarded-for", "162.158.0.1"),
        ("cf-connecting-ip", "FORGED"),
        ("cf-worker", "onrender.com"),
    ];
    assert_eq!(get_outcomes(&site, 0, HEADERS).await, ["limited", "limited"]);
}

#[tokio::test]
async fn views_without_a_client_ip_are_not_limited() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 1).await;
    site.put_articles(&["0", "1", "2", "3"]).await;
    let cases: [Headers; 4] = [
        &[],
        &[("x-forwarded-for", "10.0.0.7")],
        &[("x-forwarded-for", "unknown")],
        &[("x-forwarded-for", "162.158.0.1")],
    ];
    for (item, headers) in cases.into_iter().enumerate() {
        assert_eq!(get_outcomes(&site, item, headers).await, ["counted"; 2], "{headers:?}");
    }
}

#[tokio::test]
async fn readers_without_a_client_ip_are_not_limited() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 1).await;
    site.put_articles(&["a"]).await;
    for reader in 0..30 {
        let (client, request) = site.build_heartbeat("a", reader, 1, true).build_split();
        let mut request = request.unwrap();
        request.headers_mut().remove("x-forwarded-for");
        assert_eq!(client.execute(request).await.unwrap().status(), 204);
    }
    site.wait_for_readers([("a", 30)]).await;
}

#[tokio::test]
async fn referrers_without_a_client_ip_are_not_limited() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for reader in 0..30 {
        let (token, referrer) = (format!("{reader:032x}"), format!("https://site{reader}.example"));
        let fields = [("kind", "article"), ("id", "a"), ("token", &token), ("referrer", &referrer)];
        send_visit(site.build_bare_visit(&fields).header("user-agent", crate::support::BROWSER))
            .await;
    }
    site.process_visits().await;
    let hosts = sqlx::query_scalar::<_, i64>(
        "SELECT count(DISTINCT value) FROM item_referrals WHERE value LIKE '%.example'",
    );
    assert_eq!(hosts.fetch_one(&site.app.site.postgres.admin).await.unwrap(), 30);
}

#[tokio::test]
async fn misses_without_a_client_ip_block_no_new_page() {
    let (site, blog) = crate::discovery::start_site_with_blog("/").await;
    blog.set_article("/real", "Real", "");
    for index in 0..25 {
        assert_eq!(
            send_visit(site.build_visit(&blog.build_url(&format!("/{index}")), 1)).await,
            "unknown_item"
        );
    }
    assert_eq!(send_visit(site.build_visit(&blog.build_url("/real"), 2)).await, "counted");
}

#[tokio::test]
async fn the_dashboard_reports_visits_without_a_client_ip() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "first").await;
    let has_notice = async || editor.get_text("/editor").await.contains("no client IP");
    send_visit(site.build_visit("a", 1).header("x-forwarded-for", "203.0.113.1")).await;
    assert!(!has_notice().await);
    send_visit(site.build_visit("a", 2)).await;
    assert!(has_notice().await);
    site.advance_clock(3601).await;
    assert!(!has_notice().await);
}

#[tokio::test]
async fn port_sets_the_listening_port_unless_listen_is_given() {
    let (mut installation, port) = (Installation::embedded(), find_free_port());
    installation.variables.push(("PORT", port.to_string()));
    let with_flag = installation.serve(&[]);
    assert!(with_flag.startup_line.contains(&with_flag.client.base_url));

    let mut command = installation.build_command(&["serve"]);
    let mut server = ChildProcess(command.stdout(Stdio::null()).spawn().unwrap());
    let client = Client::new(format!("http://127.0.0.1:{port}"), String::new());
    let is_serving = async || client.request(Method::GET, "/healthz").send().await.is_ok();
    wait_until("the server answers on PORT", is_serving).await;
    server.stop_with(rustix::process::Signal::TERM);
}
