//! What anonymous clients may read at each access level.

use std::path::Path;

use hotboard::auth::{KeyScope, Role, Secret, api_keys};
use hotboard::storage::site::settings;
use hotboard::storage::site::settings::AccessLevel;
use image::ImageFormat;
use regex::Regex;
use reqwest::{Method, RequestBuilder};
use serde_json::json;
use strum::IntoEnumIterator;

use crate::images::{create_noise_image, encode_image, upload_image};
use crate::presence::send_heartbeat;
use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::wait::Deadline;
use crate::support::{TestSite, list_source_files, wait_for_refresh};

/// Each route, the lowest access level at which it is public, and a request for it.
const ROUTES: [(&str, &str, &str); 29] = [
    ("/", "site", ""),
    ("/{path}", "site", "/articles"),
    ("/{path}/", "site", "/articles/"),
    ("/{path}/{*id}", "site", "/articles/a"),
    ("/sitemap.xml", "site", ""),
    ("/sitemap/{part}", "site", "/sitemap/1.xml"),
    ("/api/v1/views", "boards", "?kind=article&id=a"),
    ("/api/v1/readers/stream", "boards", "?kind=article&id=a"),
    ("/popular", "ranks", "?window=all"),
    ("/popular.xml", "ranks", "?window=all"),
    ("/embed", "ranks", "?window=all&fields=author"),
    ("/live", "ranks", "?window=all&language=en&compact=false&item=1"),
    ("/api/v1/rankings", "ranks", "?window=all"),
    ("/api/v1/rankings/stream", "ranks", "?window=all&fields=author"),
    ("/api/v1/rankings/streams", "ranks", "?list=window%3Dall"),
    ("/api/v1/facets/{name}", "ranks", "/api/v1/facets/group?window=all"),
    ("/covers/{kind}/{seed}", "ranks", "/covers/article/1"),
    ("/images/{name}", "ranks", "/images/NAME"),
    ("/images/{width}/{name}", "ranks", "/images/400/NAME"),
    ("/robots.txt", "none", ""),
    ("/api/docs", "none", ""),
    ("/api/openapi.json", "none", ""),
    ("/healthz", "none", ""),
    ("/readyz", "none", ""),
    ("/hotboard.js", "none", ""),
    ("/embed.js", "none", ""),
    ("/favicon.svg", "none", ""),
    ("/editor/sign-in", "none", ""),
    ("/assets/{version}/{file}", "none", "/assets/1/dashboard.js"),
];

async fn set_access_level(site: &TestSite, level: AccessLevel) {
    settings::update_settings(&site.app.site, None, |settings| settings.public = level)
        .await
        .unwrap();
    wait_for_refresh(&site.app.site).await;
}

/// The status, and the body or a stream's first event.
async fn fetch_first_content(request: RequestBuilder) -> (u16, String) {
    let mut response = request.send().await.unwrap();
    let (status, mut body) = (response.status().as_u16(), Vec::new());
    let deadline = Deadline::new("the end of the body or of the first event");
    while !body.ends_with(b"}\n\n")
        && let Some(chunk) = response.chunk().await.unwrap()
    {
        body.extend(chunk);
        deadline.check();
    }
    (status, String::from_utf8_lossy(&body).into())
}

#[tokio::test]
async fn every_route_enforces_the_access_level() {
    let site = TestSite::start().await;
    let editor = Editor::with_role(&site, "editor", Role::Editor).await;
    upload_image(&editor, "pictured", &encode_image(&create_noise_image(20, 20), ImageFormat::Png))
        .await;
    let image_name =
        site.get_item("article/pictured").await["image"].as_str().unwrap().replace("/images/", "");
    site.put_item(
        "article/a",
        json!({ "title": "Secret title", "group": "Secret group", "views": 7_654_321 }),
    )
    .await;
    let counting_key = Secret::generate();
    api_keys::create_key(&site.app.site, "test", "counter", &[KeyScope::Count], &counting_key)
        .await
        .unwrap();
    site.process_visits().await;

    send_heartbeat(site.build_heartbeat("a", 1, 0, true)).await;
    site.wait_for_readers([("a", 1)]).await;
    for (reader, level) in (0..).zip(AccessLevel::iter().rev()) {
        set_access_level(&site, level).await;
        for (route, required_level, request) in ROUTES {
            let path = if request.starts_with('/') {
                request.replace("NAME", &image_name)
            } else {
                format!("{route}{request}")
            };
            let (get, context) =
                (|| site.request(Method::GET, &path), format!("{path} at {level}"));
            // Authorized clients go first, so that their response is in every cache.
            assert_eq!(fetch_first_content(editor.add_session(get())).await.0, 200, "{context}");
            assert_eq!(fetch_first_content(get().bearer_auth(&site.key)).await.0, 200, "{context}");
            let expected = match level >= required_level.parse().unwrap() {
                true => [200, 200],
                false if path == "/" && level > AccessLevel::Nothing => [307, 307],
                false => [401, 403],
            };
            for (request, expected) in
                [get(), get().bearer_auth(counting_key.expose())].into_iter().zip(expected)
            {
                let (status, body) = fetch_first_content(request).await;
                assert_eq!(status, expected, "{context}");
                assert!(
                    level >= AccessLevel::Boards || !body.replace(',', "").contains("76543"),
                    "{context}: {body}"
                );
                assert!(
                    level >= AccessLevel::Boards || !body.contains("on the site now"),
                    "{context}"
                );
                assert!(
                    level >= AccessLevel::Ranks || !body.contains("Secret"),
                    "{context}: {body}"
                );
            }
        }
        assert_eq!(send_visit(site.build_visit("a", reader)).await, "counted");
    }
    let response = editor.get(&format!("/images/{image_name}")).await;
    assert!(response.headers()["cache-control"].to_str().unwrap().starts_with("private"));
}

#[test]
fn the_route_table_is_complete() {
    let route = Regex::new(r#"\.route\(\s*"([^"]+)""#).unwrap();
    let document = &*hotboard::web::api::openapi::DOCUMENT;
    // These show nothing of the site, or have a test of their own.
    let others = [
        "/api/{*rest}",
        "/popular/",
        "/embed/",
        "/editor/",
        "/editor/{*rest}",
        "/metrics",
        "/api/heartbeat",
        "/language/{language}",
        "/editor/sign-out",
        "/editor/welcome/{link}",
        "/editor/demo/{sign_in}",
    ];
    for file in list_source_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/web")) {
        for found in route.captures_iter(&std::fs::read_to_string(file).unwrap()) {
            let (path, operations) = (&found[1], &document["paths"][found[1].replace('*', "")]);
            let needs_key = operations
                .as_object()
                .is_some_and(|all| all.values().all(|operation| operation["security"].is_array()));
            assert!(
                needs_key || others.contains(&path) || ROUTES.iter().any(|known| known.0 == path),
                "{path}"
            );
        }
    }
}

#[tokio::test]
async fn a_stream_ends_when_the_access_level_drops() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    for path in ["/api/v1/rankings/stream?window=day", "/live?window=day&language=en&compact=false"]
    {
        set_access_level(&site, AccessLevel::Boards).await;
        let mut stream = site.get(path).await;
        stream.chunk().await.unwrap().unwrap();
        set_access_level(&site, AccessLevel::Ranks).await;
        site.add_views("a", 1).await;
        assert_eq!(stream.chunk().await.unwrap(), None, "{path}");
    }
}

#[tokio::test]
async fn the_sitemap_lists_only_local_public_pages() {
    let site = TestSite::start().await;
    site.put_item("article/a%26b", json!({ "title": "t" })).await;
    site.put_item("article/elsewhere", json!({ "title": "t", "url": "https://example.com/story" }))
        .await;
    site.put_item("article/later", json!({ "title": "t", "published_at": "2028-01-01" })).await;
    site.put_item("popup/draft", json!({ "title": "t", "draft": true })).await;
    let location = Regex::new(&format!("<loc>{}([^<]*)</loc>", site.base_url)).unwrap();
    let paths = async |path: &str| {
        location
            .captures_iter(&site.get_text(path).await)
            .map(|captures| captures[1].to_owned())
            .collect::<Vec<_>>()
    };
    assert!(
        site.get_text("/robots.txt")
            .await
            .contains(&format!("Sitemap: {}/sitemap.xml", site.base_url))
    );
    assert_eq!(paths("/sitemap.xml").await, ["/sitemap/0.xml", "/sitemap/1.xml"]);
    assert_eq!(paths("/sitemap/0.xml").await, ["/", "/popular", "/articles"]);
    assert_eq!(paths("/sitemap/1.xml").await, ["/articles/a%26b"]);
    assert!(!site.get_text("/articles/a%26b").await.contains("noindex"));
    let external_item_page = site.get_text("/articles/elsewhere").await;
    assert!(
        external_item_page.contains("noindex")
            && external_item_page.contains(r#"rel="canonical" href="https://example.com/story""#)
    );
}

#[tokio::test]
async fn robots_txt_disallows_a_private_site() {
    let site = TestSite::start().await;
    set_access_level(&site, AccessLevel::Nothing).await;
    assert_eq!(site.get_text("/robots.txt").await, "User-agent: *\nDisallow: /\n");
}
