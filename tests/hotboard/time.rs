use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use hotboard::base::calendar::{Calendar, Grain};
use hotboard::base::clock::{DAY, HOUR, MINUTE};
use hotboard::history::archiver::ShardLock;
use hotboard::history::retention;

use crate::support::client::send_visit;
use crate::support::process::get_zone_at_noon;
use crate::support::{BROWSER, TestSite, parse_time, to_rows, wait_until};

#[tokio::test]
async fn every_view_is_in_its_own_hour_and_day() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T22:59:59+09:00").await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1).await;
    site.advance_clock(1).await;
    site.add_views("a", 2).await;
    assert_eq!(site.get_processed_board("hour").await, to_rows([("a", 2)]));
    assert_eq!(site.get_board("day").await, to_rows([("a", 3)]));

    // No ranker or archiver pass is forced between this view and midnight.
    site.advance_clock(HOUR - 1).await;
    site.add_views("a", 4).await;
    site.advance_clock(1).await;
    assert_eq!(site.get_processed_board("day").await, []);
    assert_eq!(site.get_board("now").await, to_rows([("a", 4)]), "`now` is not empty at :00");
    site.add_views("a", 8).await;

    assert_eq!(site.get_processed_board("hour").await, to_rows([("a", 8)]));
    assert_eq!(site.get_board("day").await, to_rows([("a", 8)]));
    assert_eq!(site.get_board("day&at=2027-03-10").await, to_rows([("a", 7)]));
    assert_eq!(site.get_board("hour&at=2027-03-10T23:30").await, to_rows([("a", 6)]));
    assert_eq!(site.get_board("all").await, to_rows([("a", 15)]));
    let midnight = parse_time("2027-03-10T15:00:00Z");
    assert_eq!(
        site.list_saved_views("hourly_views").await,
        [(midnight - 2 * HOUR, 1), (midnight - HOUR, 6), (midnight, 8)]
    );
    assert_eq!(site.list_saved_views("daily_views").await, [(midnight - DAY, 7), (midnight, 8)]);
    site.assert_audit_agrees().await;
}

#[test]
fn days_and_hours_follow_the_time_zone() {
    let seoul = Calendar::from_zone_name("Asia/Seoul").unwrap();
    assert_eq!(seoul.date_at(parse_time("2027-03-10T17:00:00Z")).to_string(), "2027-03-11");

    let kolkata = Calendar::from_zone_name("Asia/Kolkata").unwrap();
    assert_eq!(
        kolkata.day_at(parse_time("2027-03-10T18:29:00Z")).end,
        kolkata.day_at(parse_time("2027-03-10T18:31:00Z")).start
    );
    assert_eq!(
        kolkata.format_rfc3339(kolkata.hour_at(parse_time("2027-03-10T10:15:00Z")).start),
        "2027-03-10T15:00:00+05:30"
    );

    let toronto = Calendar::from_zone_name("America/Toronto").unwrap();
    let hours = |noon| toronto.iter_buckets(Grain::Hour, toronto.day_at(parse_time(noon))).count();
    assert_eq!(
        ["2027-03-14T17:00:00Z", "2027-03-15T17:00:00Z", "2027-11-07T17:00:00Z"].map(hours),
        [23, 24, 25]
    );
}

#[tokio::test]
async fn a_reader_counts_again_the_next_day() {
    let site = TestSite::start_in_zone("UTC", "2027-03-10T23:00:00Z").await;
    site.put_articles(&["a"]).await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
    site.advance_clock(HOUR - 1).await;
    site.add_views("a", 1000).await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "duplicate");
    site.advance_clock(1).await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
}

#[tokio::test]
async fn a_shorter_window_counts_a_reader_once_in_each() {
    let site =
        TestSite::start_with(|config| config.settings.repeat_window = "30m".parse().ok()).await;
    site.put_articles(&["a"]).await;
    for (seconds, expected) in [(0, "counted"), (1799, "duplicate"), (1, "counted")] {
        site.advance_clock(seconds).await;
        assert_eq!(send_visit(site.build_visit("a", 1)).await, expected);
    }
}

#[tokio::test]
async fn without_a_window_every_load_counts_but_no_retry() {
    let site =
        TestSite::start_with(|config| config.settings.repeat_window = "off".parse().ok()).await;
    site.set_time(parse_time("2027-03-10T23:59:59Z")).await;
    site.put_articles(&["a"]).await;
    for (seconds, nonce, expected) in [
        (0, "x", "counted"),
        (0, "y", "counted"),
        (0, "x", "duplicate"),
        (2, "y", "duplicate"),
        (0, "", "counted"),
        (0, "", "counted"),
    ] {
        site.advance_clock(seconds).await;
        let visit = site.build_bare_visit(&[("kind", "article"), ("id", "a"), ("nonce", nonce)]);
        assert_eq!(send_visit(visit.header("user-agent", BROWSER)).await, expected, "{nonce}");
    }
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 4)]));
}

#[tokio::test]
async fn another_repeat_window_starts_only_with_the_next_day() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
    let changed =
        site.start_another(|config| config.settings.repeat_window = "1h".parse().ok()).await;
    for (seconds, expected) in
        [(0, "duplicate"), (HOUR, "duplicate"), (DAY, "counted"), (HOUR, "counted")]
    {
        changed.advance_clock(seconds).await;
        site.advance_clock(0).await;
        assert_eq!(send_visit(changed.build_visit("a", 1)).await, expected);
        assert_eq!(send_visit(site.build_visit("a", 1)).await, "duplicate");
    }
}

#[tokio::test]
async fn the_zone_can_change_only_until_the_first_visit() {
    let mut config = crate::support::site::SiteConfig::default();
    let _unused = config.open().await.unwrap();
    config.zone = "Asia/Seoul";
    let site = config.clone().start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1).await;

    config.zone = "Europe/Paris";
    let error = config.open().await.err().unwrap().to_string();
    assert!(error.contains("Asia/Seoul") && error.contains("Europe/Paris"), "{error}");
}

async fn start_site_with_50_views() -> TestSite {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 50).await;
    site.process_visits().await;
    site
}

#[tokio::test]
async fn redis_keys_have_a_prefix_and_expire() {
    let site = start_site_with_50_views().await;
    let retention_seconds = parse_time("2027-03-13T00:00:00Z") - site.now();
    let keys: Vec<String> = site.query_redis(&["KEYS", "*"]).await;
    let is_persistent = |key: &str| {
        [
            "log",
            "ranker",
            "ranker-keys",
            "now:article",
            "24h:article",
            "week:article",
            "month:article",
            "all:article",
        ]
        .iter()
        .any(|suffix| key.ends_with(suffix))
    };
    assert!(keys.len() > 50 && keys.iter().all(|key| key.starts_with("hotboard:")));
    for key in keys.iter().filter(|key| !is_persistent(key)) {
        assert!((1..=retention_seconds).contains(&site.query_redis(&["TTL", key]).await), "{key}");
    }
}

#[tokio::test]
async fn visitor_keys_and_fine_grained_rows_expire() {
    let site = start_site_with_50_views().await;
    let retention_seconds = parse_time("2027-03-13T00:00:00Z") - site.now();
    let first_day = async || site.app.days.all()[0].span.start;
    site.advance_clock(retention_seconds - 1).await;
    assert_eq!(first_day().await, parse_time("2027-03-10T00:00:00Z"));
    site.advance_clock(1).await;
    assert_eq!(first_day().await, parse_time("2027-03-11T00:00:00Z"));

    for (days, expected) in [(0, [1, 1, 1]), (1, [0, 1, 1]), (800, [0, 0, 1])] {
        site.advance_clock(days * DAY).await;
        retention::prune_expired_rows(&site.app.site).await.unwrap();
        let kept = [
            site.list_saved_views("minute_views").await,
            site.list_saved_views("hourly_views").await,
            site.list_saved_views("daily_views").await,
        ];
        assert_eq!(kept.map(|rows| rows.len()), expected);
    }
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 50)]));
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn a_week_with_an_unswept_day_is_stale() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 5).await;
    for _ in 0..6 {
        site.advance_clock(DAY / 2).await;
        site.process_visits().await;
        site.advance_clock(DAY / 2).await;
        site.process_visits().await;
    }
    site.add_views("a", 1).await;
    site.set_time(parse_time("2027-03-16T23:59:00Z")).await;
    assert_eq!(site.get_processed_board("week").await, to_rows([("a", 6)]));

    // Holding the archiver's lock keeps the sweep from starting.
    let lock = ShardLock::acquire(&site.app.site, 0).await.unwrap();
    site.advance_clock(120).await;
    site.app.signals.increment_version();
    assert_eq!(site.get_json("/api/v1/rankings?window=week").await["stale"], true);
    drop(lock);
    assert_eq!(site.get_processed_board("week").await, to_rows([("a", 1)]));
}

#[tokio::test]
async fn a_wrong_clock_is_reported_and_corrected() {
    let zone = get_zone_at_noon().leak();
    let accurate = TestSite::start_with(|config| {
        (config.zone, config.clock_error) = (zone, Some(Arc::default()))
    })
    .await;
    accurate.put_articles(&["a"]).await;
    assert_eq!(send_visit(accurate.build_visit("a", 1)).await, "counted");
    accurate.process_visits().await;

    // It is wrong from its start, and then jumps while it runs.
    let error = Arc::new(AtomicI64::new(3 * DAY));
    let skewed = accurate.start_another(|config| config.clock_error = Some(error.clone())).await;
    let errors = [
        (3 * DAY, "72h ahead"),
        (12 * MINUTE, "12m ahead"),
        (-3 * DAY, "72h behind"),
        (900 * DAY, "21600h ahead"),
    ];
    for (readers, (seconds, message)) in (2..).zip(errors) {
        error.store(seconds, Ordering::Relaxed);
        retention::prune_expired_rows(&skewed.app.site).await.unwrap();
        assert_eq!(send_visit(skewed.build_visit("a", readers)).await, "counted");
        for site in [&skewed, &accurate] {
            site.process_visits().await;
            assert_eq!(send_visit(site.build_visit("a", 1)).await, "duplicate");
            assert_eq!(site.get_board("now").await, to_rows([("a", readers as i64)]));
        }
        wait_until("/readyz reports the clock error", async || {
            skewed.get_readiness().await.contains(message)
        })
        .await;
        assert_eq!(accurate.get_readiness().await, "ready\n");
        accurate.assert_audit_agrees().await;
    }
    error.store(0, Ordering::Relaxed);
    wait_until("the instance is ready again", async || skewed.get_readiness().await == "ready\n")
        .await;
}
