//! Leptos server functions, called through their generated clients.

use axum::Router;
use hotboard::base::domain::Outcome;
use hotboard::storage::site::settings::AccessLevel;
use hotboard::web::http::problem::Problem;
use hotboard::web::http::{App, server};
use hotboard::web::server_functions::handle_server_function;
use hotboard::web::server_functions::visit::{RecordVisit, VisitResponse};
use leptos::prelude::*;
use reqwest::Method;
use server_fn::client::reqwest::ReqwestClient;
use server_fn::codec::{FromRes, IntoReq, Json, PostUrl};
use server_fn::{Protocol, ServerFn};

use crate::support::TestSite;
use crate::support::client::{BROWSER, assert_refused, send_visit};

#[server(client = ReqwestClient)]
async fn count_items(kind: String) -> Result<usize, ServerFnError> {
    let uri: axum::http::Uri = leptos_axum::extract().await?;
    assert_eq!(uri.path(), CountItems::PATH);
    let app = expect_context::<App>();
    let kind = kind.parse().map_err(|cause: String| ServerFnError::new(cause))?;
    Ok(["a", "b", "c"]
        .into_iter()
        .filter(|id| app.catalog.index().find(kind, id).is_some())
        .count())
}

/// Runs the generated client of `F` with reqwest, in place of the browser's `fetch`.
async fn call<F>(origin: &str, arguments: F) -> Result<F::Output, F::Error>
where
    F: ServerFn,
    F::Protocol: Protocol<F, F::Output, ReqwestClient, F::Server, F::Error>,
    F::Server: server_fn::server::Server<F::Error>,
{
    let url = format!("{origin}{}", F::PATH);
    <F::Protocol as Protocol<F, _, ReqwestClient, F::Server, F::Error>>::run_client(&url, arguments)
        .await
}

/// As [`call`], but with a browser's user agent, which the reqwest client cannot be given.
async fn call_as_browser(origin: &str, visit: RecordVisit) -> Result<VisitResponse, Problem> {
    let url = format!("{origin}{}", RecordVisit::PATH);
    let mut request: reqwest::Request =
        IntoReq::<PostUrl, _, Problem>::into_req(visit, &url, "application/json")?;
    request.headers_mut().insert("user-agent", BROWSER.parse().unwrap());
    let response = reqwest::Client::new().execute(request).await.unwrap();
    <VisitResponse as FromRes<Json, _, Problem>>::from_res(response).await
}

fn build_visit(kind: &str, reader: u32) -> RecordVisit {
    RecordVisit {
        kind: kind.into(),
        id: "a".into(),
        page: None,
        token: Some(format!("{reader:032x}")),
        nonce: None,
        referrer: Some("https://example.com/a b?c=d".into()),
        utm_source: None,
        utm_campaign: None,
        staff: None,
    }
}

/// The origins of the site itself, and of a server that has only `leptos_axum`'s handler.
async fn start_both_servers(site: &TestSite) -> [String; 2] {
    site.put_articles(&["a"]).await;
    let listener = server::bind_listener("127.0.0.1:0".parse().unwrap()).unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let router = Router::new().fallback(handle_server_function).with_state(site.app.clone());
    tokio::spawn(server::serve(listener, router, site.app.closing.clone()));
    [site.base_url.clone(), origin]
}

#[tokio::test]
async fn the_generated_client_counts_a_visit() {
    let site = TestSite::start().await;
    for (reader, origin) in (0..).zip(start_both_servers(&site).await) {
        for expected in [Outcome::Counted, Outcome::Duplicate] {
            let response = call_as_browser(&origin, build_visit("article", reader)).await;
            assert_eq!(response.unwrap().outcome, expected, "{origin}");
        }
        let without_user_agent = call(&origin, build_visit("article", reader)).await;
        assert_eq!(without_user_agent.unwrap().outcome, Outcome::Bot);
    }
}

#[tokio::test]
async fn the_generated_client_decodes_a_problem() {
    let site = TestSite::start().await;
    for origin in start_both_servers(&site).await {
        let problem = call(&origin, build_visit("video", 1)).await.unwrap_err();
        assert_eq!(problem.status, 400);
        assert!(problem.detail.starts_with("unknown kind"), "{}", problem.detail);
    }
}

#[tokio::test]
async fn any_server_function_gets_a_route_and_context() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    assert_eq!(call(&site.base_url, CountItems { kind: "article".into() }).await, Ok(2));
}

#[tokio::test]
async fn a_visit_that_accepts_html_is_not_redirected() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let visit =
        site.build_visit("a", 1).header("accept", "text/html").header("referer", &site.base_url);
    assert_eq!(send_visit(visit).await, "counted");
}

#[tokio::test]
async fn a_server_function_refuses_another_origin() {
    let site = TestSite::start().await;
    let request = site.request(Method::POST, CountItems::PATH).body("kind=article");
    let request = request.header("origin", "https://other.example");
    assert_refused(request, 403, "own pages").await;
}

#[tokio::test]
async fn a_server_function_of_a_private_site_needs_a_key() {
    let site =
        TestSite::start_with(|config| config.settings.public = Some(AccessLevel::Boards)).await;
    let anonymous = site.request(Method::POST, CountItems::PATH);
    let with_key = site.request_with_key(Method::POST, CountItems::PATH);
    for (request, status) in [(anonymous, 401), (with_key, 200)] {
        assert_eq!(request.body("kind=article").send().await.unwrap().status(), status);
    }
}
