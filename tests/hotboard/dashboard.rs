use hotboard::auth::{Secret, editors};
use hotboard::base::clock::{DAY, HOUR};
use hotboard::base::item_no::ItemNo;
use hotboard::history::queries::spikes;
use reqwest::Method;
use serde_json::json;

use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::{TestSite, wait_until};

#[tokio::test]
async fn every_route_refuses_anonymous_and_forged_requests() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (editor, removed) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    editors::remove_editor(&site.app.site, "test", "second").await.unwrap();

    for (path, ..) in hotboard::web::dashboard::build_guarded_routes() {
        let mut response_count = 0;
        let path = format!("{path}?kind=article&id=a&csv=items");
        let form = |token: &str| {
            site.request(Method::POST, &path).form(&[("reason", "x"), ("token", token)])
        };
        let attempts = [
            (site.request(Method::GET, &path), 303),
            (site.request_with_key(Method::GET, &path), 303),
            (removed.add_session(site.request(Method::GET, &path)), 303),
            (form(&editor.session.form_token()), 401),
            (editor.add_session(form("")), 403),
            (editor.add_session(form(&removed.session.form_token())), 403),
            (
                editor
                    .add_session(form(&editor.session.form_token()))
                    .header("sec-fetch-site", "same-site"),
                403,
            ),
        ];
        for (attempt, expected) in attempts {
            let response = attempt.send().await.unwrap();
            if response.status() != 405 {
                assert_eq!(response.status(), expected, "{path}");
                assert!(
                    response
                        .headers()
                        .get("location")
                        .is_none_or(|location| location.as_bytes().starts_with(b"/editor/sign-in"))
                );
                response_count += 1;
            }
        }
        // A route accepts the three GETs, the four POSTs, or both.
        assert!([3, 4, 7].contains(&response_count), "{path} answered {response_count}");
    }
    assert_eq!(site.get("/articles/a").await.status(), 200);
    assert_eq!(site.get(&format!("/editor/demo/{}", editor.session.expose())).await.status(), 403);
}

#[tokio::test]
async fn a_session_makes_visits_staff_until_it_is_revoked() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "first").await;
    assert_eq!(send_visit(editor.add_session(site.build_visit("a", 1))).await, "staff");

    editors::reset_password(&site.app.site, "test", "first", &Secret::generate()).await.unwrap();
    assert_eq!(editor.get("/editor").await.status(), 303);
    site.process_visits().await;
    assert_eq!(send_visit(editor.add_session(site.build_visit("a", 1))).await, "counted");
}

#[tokio::test]
async fn revoking_a_session_ends_its_stream() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let mut stream = editor.get("/editor/stream").await;
    assert!(stream.chunk().await.unwrap().is_some());
    editors::reset_password(&site.app.site, "test", "first", &Secret::generate()).await.unwrap();
    site.process_visits().await;
    wait_until("the stream ends", async || stream.chunk().await.unwrap().is_none()).await;
}

#[tokio::test]
async fn a_spike_is_flagged_until_it_is_discounted() {
    let site = TestSite::start().await;
    site.put_articles(&["rigged", "busy"]).await;
    for _ in 0..12 {
        site.add_views("rigged", 3).await;
        site.add_views("busy", 150).await;
        site.advance_clock(HOUR).await;
    }
    site.put_articles(&["brand-new"]).await;
    for id in ["rigged", "busy", "brand-new"] {
        site.add_views(id, 300).await;
    }
    site.process_visits().await;
    let list_spikes = async || {
        spikes::find_recent_spikes(&site.app.site, &site.app.site.postgres.admin)
            .await
            .unwrap()
            .iter()
            .map(|spike| (spike.item, spike.views))
            .collect::<Vec<_>>()
    };
    assert_eq!(list_spikes().await, [(ItemNo(1), 300)]);

    let editor = Editor::new(&site, "first").await;
    assert!(editor.get_text("/editor").await.contains("For review"));
    let fields = [("hour", &*site.now().to_string()), ("reason", "Rigged")];
    assert_eq!(editor.post("/editor/discount?kind=article&id=rigged", &fields).await.0, 303);
    assert_eq!(
        editor.post("/editor/discount?kind=article&id=rigged", &fields).await.0,
        400,
        "an hour is not discounted twice"
    );
    assert_eq!((list_spikes().await, site.get_total("rigged").await), (vec![], 36));
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn reports_export_any_period_as_escaped_csv() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T09:30:00+09:00").await;
    site.put_item("article/a", json!({ "title": "=SUM(A1) 기사", "group": "경제" })).await;
    site.put_item("popup/p", json!({ "title": "Shop" })).await;
    for (views, delay) in [(1, HOUR), (2, DAY), (4, 0)] {
        site.add_views("a", views).await;
        site.add_views("popup/p", 10).await;
        site.advance_clock(delay).await;
    }
    site.process_visits().await;
    let editor = Editor::new(&site, "first").await;
    let report = async |query| editor.get_text(&format!("/editor/reports?{query}")).await;
    assert_eq!(
        report("csv=items&kind=article").await,
        "\u{feff}Rank,Item,Group,Kind,ID,Views\n1,'=SUM(A1) 기사,경제,Article,a,4\n"
    );
    assert!(report("csv=items&from=2027-03-10&hour=10&group=경제").await.ends_with(",a,2\n"));
    assert!(
        report("csv=day&from=2027-03-01&to=2027-03-11&group=경제")
            .await
            .ends_with("2027-03-09,0\n2027-03-10,3\n2027-03-11,4\n")
    );
    assert!(
        report("csv=hour&from=2027-03-10")
            .await
            .contains("2027-03-10 09:00,11\n2027-03-10 10:00,12\n")
    );
    assert!(
        editor
            .get_text("/editor/item?kind=article&id=a&with=2&csv=day")
            .await
            .ends_with("2027-03-10,3,20\n2027-03-11,4,10\n")
    );
}

#[tokio::test]
async fn the_overview_warns_about_limited_visits() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 1).await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "first").await;
    assert!(!editor.get_text("/editor").await.contains("--trusted-proxies"));
    for reader in 0..150 {
        send_visit(site.build_visit_from_one_ip("a", reader)).await;
    }
    site.process_visits().await;
    assert!(editor.get_text("/editor").await.contains("--trusted-proxies"));
}

#[tokio::test]
async fn connect_lists_the_most_frequent_unknown_ids() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;

    let editor = Editor::new(&site, "first").await;
    for reader in 0..150 {
        send_visit(site.build_visit(&format!("junk-{reader}"), reader)).await;
        send_visit(site.build_visit("real-page", reader)).await;
    }
    site.process_visits().await;
    assert!(editor.get_text("/editor/connect").await.contains("new=real-page"));
    assert_eq!(site.app.counter.diagnostics.unknown_ids().len(), 100);
}

#[tokio::test]
async fn a_same_origin_form_with_an_old_token_gets_a_link_to_its_host() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let form =
        [("request", "invite"), ("name", "second"), ("role", "viewer"), ("token", "from before")];
    let request = site.request(Method::POST, "/editor/people").form(&form);
    let request = request.header("sec-fetch-site", "same-origin").header("host", "news.example");
    let next = editor.add_session(request).send().await.unwrap().headers()["location"].clone();
    let request = site.request(Method::GET, next.to_str().unwrap()).header("host", "news.example");
    let page = editor.add_session(request).send().await.unwrap().text().await.unwrap();
    assert!(page.contains(">http://news.example/editor/welcome/"), "{page}");
}

#[tokio::test]
async fn the_item_table_exports_every_page() {
    let site = TestSite::start().await;
    let rows: String = (0..500).map(|id| format!("{id},t,g{}\n", id % 2)).collect();
    crate::import::import_items(&site, "article", format!("id,title,group\n{rows}"), &[])
        .await
        .unwrap();
    let editor = Editor::new(&site, "first").await;
    assert_eq!(editor.get_text("/editor/items?group=g1&csv=items").await.lines().count(), 1 + 250);
}
