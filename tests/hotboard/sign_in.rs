//! Guessing a password is slow, and locks no editor out.

use reqwest::{Method, RequestBuilder};

use crate::support::TestSite;
use crate::support::editor::{Editor, PASSWORD};

/// Without a `host`, the client's IP is unknown.
fn build_attempt(site: &TestSite, name: &str, password: &str, host: Option<u8>) -> RequestBuilder {
    let request = site.request(Method::POST, "/editor/sign-in");
    let request = request.form(&[("name", name), ("password", password)]);
    host.into_iter().fold(request, |request, host| {
        request.header("x-forwarded-for", format!("203.0.113.{host}"))
    })
}

async fn get_status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn guess_until_throttled(site: &TestSite, host: u8) {
    for _ in 0..10 {
        assert_eq!(get_status(build_attempt(site, "first", "wrong", Some(host))).await, 401);
    }
    assert_eq!(get_status(build_attempt(site, "First", PASSWORD, Some(host))).await, 429);
}

#[tokio::test]
async fn guesses_from_another_ip_do_not_block_signing_in() {
    let site = TestSite::start().await;
    Editor::new(&site, "first").await;
    guess_until_throttled(&site, 1).await;
    assert_eq!(get_status(build_attempt(&site, "first", PASSWORD, Some(2))).await, 303);
}

#[tokio::test]
async fn guesses_without_a_client_ip_do_not_block_signing_in() {
    let site = TestSite::start().await;
    Editor::new(&site, "first").await;
    for _ in 0..30 {
        assert_eq!(get_status(build_attempt(&site, "first", "wrong", None)).await, 401);
    }
    assert_eq!(get_status(build_attempt(&site, "first", PASSWORD, None)).await, 303);
}

#[tokio::test]
async fn guesses_from_another_ip_do_not_block_a_password_change() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    guess_until_throttled(&site, 1).await;
    let fields = [("current", PASSWORD), ("password", "another long password")];
    assert_eq!(editor.post("/editor/password", &fields).await.0, 303);
}

#[tokio::test]
async fn guesses_at_the_current_password_are_throttled() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let fields = [("current", "wrong"), ("password", "another long password")];
    for expected in [401; 10].into_iter().chain([429]) {
        assert_eq!(editor.post("/editor/password", &fields).await.0, expected);
    }
}

#[tokio::test]
async fn a_known_browser_signs_in_from_a_throttled_ip() {
    let site = TestSite::start().await;
    let mut cookies = Vec::new();
    for name in ["first", "second"] {
        Editor::new(&site, name).await;
        let response = build_attempt(&site, name, PASSWORD, Some(2)).send().await.unwrap();
        let header = response.headers().get_all("set-cookie").iter().next_back().unwrap();
        cookies.push(header.to_str().unwrap().split(';').next().unwrap().to_owned());
    }
    guess_until_throttled(&site, 1).await;
    let attempt =
        |cookie| build_attempt(&site, "first", PASSWORD, Some(1)).header("cookie", cookie);
    assert_eq!(get_status(attempt(&cookies[1])).await, 429, "another editor's cookie");
    assert_eq!(get_status(attempt(&cookies[0])).await, 303);
}

#[tokio::test]
async fn one_ip_is_throttled_across_accounts() {
    let site = TestSite::start().await;
    for name in 0..30 {
        assert_eq!(get_status(build_attempt(&site, &name.to_string(), "x", Some(1))).await, 401);
    }
    assert_eq!(get_status(build_attempt(&site, "another", "x", Some(1))).await, 429);
}

#[tokio::test]
async fn one_account_is_throttled_across_ips() {
    let site = TestSite::start().await;
    Editor::new(&site, "first").await;
    let guess = |host| get_status(build_attempt(&site, "first", "wrong", Some(host)));
    for host in 0..30 {
        assert_eq!(guess(host).await, 401);
    }
    let statuses = futures::future::join_all((30..50).map(guess)).await;
    let refused_count = statuses.iter().filter(|&&status| status == 429).count();
    assert!(refused_count >= 10, "{statuses:?}");
}
