use futures::future::join_all;
use hotboard::history::queries;
use hotboard::history::queries::Subject;
use reqwest::Method;
use serde_json::json;

use crate::support::client::{assert_refused, send_visit};
use crate::support::{BROWSER, TestSite, to_rows, wait_until};

#[tokio::test]
async fn a_reader_counts_once_for_each_item() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    for (id, reader, expected) in [
        ("a", 1, "counted"),
        ("a", 1, "duplicate"),
        ("b", 1, "counted"),
        ("a", 2, "counted"),
        ("c", 1, "unknown_item"),
    ] {
        assert_eq!(send_visit(site.build_visit(id, reader)).await, expected, "{id} by {reader}");
    }
    assert_eq!(site.get_processed_board("day").await, to_rows([("a", 2), ("b", 1)]));
    assert_eq!(
        site.get_json("/api/v1/views?kind=article&id=a&id=c").await,
        json!({ "views": { "a": 2, "c": 0 } })
    );
    assert_eq!(site.count_saved_views().await, 3);
}

#[tokio::test]
async fn a_visitor_without_a_token_is_its_network_and_user_agent() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let other_browser = BROWSER.replace("140", "141");
    let visits = [
        ("203.0.113.1", BROWSER, "counted"),
        ("203.0.113.1", BROWSER, "duplicate"),
        ("::ffff:203.0.113.1", BROWSER, "duplicate"),
        ("203.0.113.1", &other_browser, "counted"),
        ("203.0.113.2", BROWSER, "counted"),
        ("2001:db8:0:1::1", BROWSER, "counted"),
        ("2001:db8:0:1:ffff::2", BROWSER, "duplicate"),
        ("2001:db8:0:2::1", BROWSER, "counted"),
    ];
    for (client_ip, agent, expected) in visits {
        let visit = site.build_bare_visit(&[("kind", "article"), ("id", "a"), ("token", "")]);
        assert_eq!(
            send_visit(visit.header("user-agent", agent).header("x-forwarded-for", client_ip))
                .await,
            expected,
            "{client_ip}"
        );
    }
}

#[tokio::test]
async fn a_cookieless_site_ignores_tokens() {
    let site = TestSite::start_with(|config| config.settings.counting.is_cookieless = true).await;
    site.put_articles(&["a"]).await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
    assert_eq!(send_visit(site.build_visit("a", 2)).await, "duplicate");
    assert!(site.get_text("/hotboard.js").await.contains("mayStore=false"));
}

#[tokio::test]
async fn concurrent_first_visits_by_one_reader_count_once() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let mut outcomes =
        join_all((0..300).map(|_| send_visit(site.build_visit_from_one_ip("a", 1)))).await;
    outcomes.sort();
    assert_eq!(outcomes, [vec!["counted"], vec!["duplicate"; 299]].concat());
}

#[tokio::test]
async fn one_ip_is_limited_per_item_and_hour() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    for _ in 0..50 {
        send_visit(site.build_visit_from_one_ip("a", 0)).await;
    }
    let outcomes =
        join_all((1..260).map(|reader| send_visit(site.build_visit_from_one_ip("a", reader))))
            .await;
    let count = |expected| outcomes.iter().filter(|&outcome| outcome == expected).count();
    assert_eq!((count("counted"), count("limited")), (199, 60), "duplicates use up nothing");

    assert_eq!(send_visit(site.build_visit_from_one_ip("b", 500)).await, "counted");
    assert_eq!(
        send_visit(site.build_visit("a", 500).header("x-forwarded-for", "203.0.113.9")).await,
        "counted"
    );
    site.add_views("a", 300).await;
    site.advance_clock(3600).await;
    assert_eq!(send_visit(site.build_visit_from_one_ip("a", 501)).await, "counted");
    assert_eq!(site.get_processed_board("day").await, to_rows([("a", 502), ("b", 1)]));
}

#[tokio::test]
async fn a_cached_duplicate_skips_redis_but_is_tallied_and_limited() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 2).await;
    site.put_articles(&["a"]).await;
    assert_eq!(send_visit(site.build_visit_from_one_ip("a", 1)).await, "counted");
    site.query_redis::<()>(&["CONFIG", "RESETSTAT"]).await;
    for _ in 0..3 {
        assert_eq!(send_visit(site.build_visit_from_one_ip("a", 1)).await, "duplicate");
    }
    assert!(!site.query_redis::<String>(&["INFO", "commandstats"]).await.contains("cmdstat_sadd"));

    assert_eq!(send_visit(site.build_visit_from_one_ip("a", 2)).await, "counted");
    assert_eq!(send_visit(site.build_visit_from_one_ip("a", 1)).await, "limited");
    // A limited visitor was not remembered, and so counts later.
    assert_eq!(send_visit(site.build_visit_from_one_ip("a", 3)).await, "limited");
    site.advance_clock(3600).await;
    assert_eq!(send_visit(site.build_visit_from_one_ip("a", 3)).await, "counted");
    site.process_visits().await;
    let saved = sqlx::query_as("SELECT views, duplicate, limited FROM daily_views");
    let saved: (i64, i64, i64) = saved.fetch_one(&site.app.site.postgres.admin).await.unwrap();
    assert_eq!(saved, (3, 3, 2));
}

#[tokio::test]
async fn a_visitor_that_redis_lost_counts_again() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
    site.process_visits().await;
    site.query_redis::<()>(&["FLUSHALL"]).await;
    let is_counted = async || send_visit(site.build_visit("a", 1)).await == "counted";
    wait_until("the visitor counts again", is_counted).await;
}

#[tokio::test]
async fn in_flight_duplicates_do_not_use_up_the_ip_limit() {
    let site = TestSite::start_with(|config| config.settings.counting.ip_limit = 2).await;
    let ids: Vec<_> = (0..10).map(|id| id.to_string()).collect();
    site.put_articles(&Vec::from_iter(ids.iter().map(String::as_str))).await;
    for id in &ids {
        let batches = join_all((0..6).map(|_| site.add_views(id, 1000)));
        let visits = join_all((0..40).map(|_| send_visit(site.build_visit_from_one_ip(id, 1))));
        let (_, mut outcomes) = tokio::join!(batches, visits);
        outcomes.sort();
        assert_eq!(outcomes, [vec!["counted"], vec!["duplicate"; 39]].concat());
    }
    site.process_visits().await;
    assert_eq!(site.count_saved_views().await, 60_010);
}

#[tokio::test]
async fn outcomes_and_sources_are_kept_for_each_item() {
    let site = TestSite::start_with(|config| {
        config.settings.counting.staff_ranges = "198.51.100.0/24".parse().unwrap()
    })
    .await;
    site.put_articles(&["a"]).await;
    let build_own_url = |path| format!("{}{path}", site.base_url);
    let referrers = [
        build_own_url("/popular?window=day"),
        build_own_url("/articles"),
        "https://search.naver.com/".into(),
        "https://t.co/x".into(),
        "https://mail.google.com/".into(),
        "https://chatgpt.com/".into(),
        "https://claude.ai/".into(),
        "https://example.com/".into(),
        "".into(),
        "".into(),
    ];
    for (reader, referrer) in referrers.iter().enumerate() {
        let fields = [
            ("kind", "article"),
            ("id", "a"),
            ("token", &format!("{reader:032}")),
            ("referrer", referrer),
        ];
        assert_eq!(
            send_visit(site.build_bare_visit(&fields).header("user-agent", BROWSER)).await,
            "counted"
        );
    }
    assert_eq!(send_visit(site.build_visit("a", 0)).await, "duplicate");
    assert_eq!(send_visit(site.build_bare_visit(&[("kind", "article"), ("id", "a")])).await, "bot");
    assert_eq!(
        send_visit(site.build_visit("a", 99).header("x-forwarded-for", "198.51.100.7")).await,
        "staff"
    );
    assert_eq!(send_visit(site.build_visit("nothing", 1)).await, "unknown_item");
    site.process_visits().await;

    let hour = site.app.site.calendar.hour_at(site.now());
    for (subject, unknown) in [(Subject::Items(vec![1.into()]), 0), (Subject::Site(None), 1)] {
        let breakdown = queries::load_breakdown(&site.app.site, &subject, hour).await.unwrap();
        assert_eq!(breakdown.sources, [1, 1, 1, 1, 1, 2, 1, 2]);
        assert_eq!(breakdown.outcomes, [10, 1, 1, 1, 0, unknown]);
    }
}

#[tokio::test]
async fn an_invalid_visit_is_refused_with_its_cause() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let long_text = "x".repeat(100_000);
    let cases: [(&[_], u16, &str); 6] = [
        (&[("kind", "article")], 400, "`id`"),
        (&[("id", "a")], 400, "`kind`"),
        (&[("kind", "video"), ("id", "a")], 400, "unknown kind \"video\""),
        (&[("kind", "article"), ("id", "a"), ("token", "xyz")], 400, "32 hex digits"),
        (&[("kind", "article"), ("id", "a"), ("nonce", &long_text[..200])], 400, "nonce"),
        (&[("kind", "article"), ("id", &long_text[..20_000])], 413, "larger than"),
    ];
    for (fields, status, cause) in cases {
        assert_refused(site.build_bare_visit(fields).header("user-agent", BROWSER), status, cause)
            .await;
    }
    assert_refused(site.request(Method::GET, "/api/visit"), 405, "method").await;
    assert_eq!(site.get_processed_board("all").await, []);
}

#[tokio::test]
async fn only_our_own_and_allowed_origins_may_count() {
    let site = TestSite::start_with(|config| {
        config.settings.allowed_origins = vec!["https://news.example".into()]
    })
    .await;
    site.put_articles(&["a"]).await;
    let from = |origin: &str, reader| site.build_visit("a", reader).header("origin", origin);
    assert_eq!(send_visit(from(&site.base_url, 1)).await, "counted");
    assert_eq!(
        send_visit(from("https://news.example", 2).header("sec-fetch-site", "cross-site")).await,
        "counted"
    );
    assert_eq!(
        send_visit(from("http://behind-a-proxy.example", 3).header("hotboard-own-page", "1")).await,
        "counted"
    );
    for origin in ["https://news.example.evil.example", "http://news.example", "null"] {
        assert_refused(from(origin, 4), 403, "--allowed-origins").await;
    }
}

#[tokio::test]
async fn the_counting_script_is_under_2500_bytes_gzipped() {
    let site = TestSite::start().await;
    let script = site
        .request(Method::GET, "/hotboard.js")
        .header("accept-encoding", "gzip")
        .send()
        .await
        .unwrap();
    assert_eq!(script.headers()["content-encoding"], "gzip");
    assert!(script.bytes().await.unwrap().len() < 2500);
}
