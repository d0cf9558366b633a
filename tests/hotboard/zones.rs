//! Changing the time zone of a site that has counted.

use hotboard::base::calendar::{Calendar, Grain, Span};
use hotboard::base::clock::{DAY, HOUR};
use hotboard::storage::site::time_zones;
use proptest::prelude::*;

use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::{TestSite, parse_time, to_rows};

const ZONES: [&str; 7] = [
    "UTC",
    "Asia/Seoul",
    "Asia/Kathmandu",
    "America/Santiago",
    "Australia/Lord_Howe",
    "Pacific/Pago_Pago",
    "Pacific/Kiritimati",
];

proptest! {
    #![proptest_config(crate::support::create_seeded_config())]

    #[test]
    fn hours_and_days_cover_time_once_through_any_changes(
        first in 0..ZONES.len(),
        changes in prop::collection::vec((0..3 * DAY, 0..ZONES.len()), 1..4),
        start in parse_time("2027-01-01T00:00:00Z")..parse_time("2028-01-01T00:00:00Z"),
    ) {
        let (mut calendar, mut applied_changes, mut now) = (Calendar::from_zone_name(ZONES[first]).unwrap(), Vec::new(), start);
        for (delay, zone) in changes {
            let (before, midnight) = (calendar, now + delay);
            now = before.day_at(midnight).end;
            applied_changes.push((now, ZONES[zone].to_owned()));
            calendar = Calendar::from_zone_changes(ZONES[first], &applied_changes).unwrap();
            let past = Span::new(start - DAY, now);
            prop_assert!(calendar.iter_buckets(Grain::Day, past).eq(before.iter_buckets(Grain::Day, past)));
        }
        let mut end = calendar.day_at(start - DAY).start;
        for day in calendar.iter_buckets(Grain::Day, Span::new(end, now + 3 * DAY)) {
            prop_assert!(calendar.date_at(day.start) > calendar.date_at(day.start - 1));
            let typed = calendar.parse(&calendar.date_at(day.start).to_string()).unwrap();
            prop_assert_eq!(calendar.day_at(typed), day);
            for hour in calendar.iter_buckets(Grain::Hour, day) {
                prop_assert_eq!((hour.start, calendar.hour_at(hour.end - 1)), (end, hour));
                prop_assert_eq!(calendar.day_at(hour.end - 1), day);
                end = hour.end;
            }
            prop_assert_eq!(end, day.end);
        }
    }
}

#[tokio::test]
async fn a_change_starts_at_midnight_on_every_instance() {
    for (from, to, hours) in [("UTC", "Asia/Seoul", 15), ("Asia/Seoul", "UTC", 33)] {
        let site = TestSite::start_in_zone(from, "2027-03-10T05:00:00Z").await;
        let other = site.start_another(|_| {}).await;
        site.put_articles(&["a"]).await;
        assert_eq!(send_visit(site.build_visit("a", 1)).await, "counted");
        let today = site.app.site.calendar.day_at(site.now());
        time_zones::change_time_zone(&site.app.site, "test", "America/Toronto").await.unwrap();
        time_zones::change_time_zone(&site.app.site, "test", to).await.unwrap();

        let next = today.end + hours * HOUR;
        for (time, expected) in [
            (today.end - 1, "duplicate"),
            (today.end, "counted"),
            (next - 1, "duplicate"),
            (next, "counted"),
        ] {
            site.set_time(time).await;
            other.set_time(time).await;
            assert_eq!(send_visit(other.build_visit("a", 1)).await, expected, "{from} to {to}");
            assert_eq!(send_visit(site.build_visit("a", 1)).await, "duplicate");
        }
        assert_eq!(other.get_processed_board("week").await, to_rows([("a", 3)]));
        assert_eq!(
            site.list_saved_views("daily_views").await,
            [(today.start, 1), (today.end, 1), (next, 1)]
        );
        assert_eq!(other.get_board("day&at=2027-03-11").await, to_rows([("a", 1)]));
        // A service whose settings still name the first zone starts as before.
        site.start_another(|_| {}).await.assert_audit_agrees().await;
    }
}

#[tokio::test]
async fn a_change_before_the_first_visit_is_immediate() {
    let site = TestSite::start().await;
    let store = &site.app.site;
    time_zones::change_time_zone(store, "test", "asia/seoul").await.unwrap();
    site.put_articles(&["a"]).await;
    site.add_views("a", 1).await;
    site.process_visits().await;
    assert_eq!(
        site.list_saved_views("daily_views").await,
        [(parse_time("2027-03-10T00:00:00+09:00"), 1)]
    );
}

#[tokio::test]
async fn a_pending_change_can_be_cancelled() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T12:30:00Z").await;
    let store = &site.app.site;
    site.put_articles(&["a"]).await;
    site.add_views("a", 1).await;
    site.process_visits().await;
    time_zones::change_time_zone(store, "test", "UTC").await.unwrap();
    assert_eq!(
        store.calendar.next_zone_change(site.now()),
        Some(parse_time("2027-03-11T00:00:00+09:00"))
    );
    time_zones::change_time_zone(store, "test", "Asia/Seoul").await.unwrap();
    assert_eq!(store.calendar.next_zone_change(site.now()), None);
}

#[tokio::test]
async fn an_unknown_zone_is_refused() {
    let site = TestSite::start().await;
    let store = &site.app.site;
    assert!(time_zones::change_time_zone(store, "test", "Mars").await.is_err());
}

#[tokio::test]
async fn an_ambiguous_local_time_is_read_in_the_current_zone() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T14:00:00+09:00").await;
    site.put_articles(&["viewed"]).await;
    site.add_views("viewed", 1).await;
    time_zones::change_time_zone(&site.app.site, "test", "America/New_York").await.unwrap();
    let editor = Editor::new(&site, "editor").await;
    for (id, now, expected) in [
        ("before", "2027-03-10T14:00:00+09:00", "2027-03-10T20:00:00+09:00"),
        ("after", "2027-03-10T11:00:00-05:00", "2027-03-10T20:00:00-05:00"),
    ] {
        site.set_time(parse_time(now)).await;
        let form = editor.get_page("/editor/edit?kind=article").await.get_form("Publish");
        let form = form.with("id", id).with("title", id).with("published_at", "2027-03-10T20:00");
        assert_eq!(editor.submit_form(&form).await.status, 303);
        assert_eq!(site.get_item(&format!("article/{id}")).await["published_at"], expected);
        assert_eq!(site.get(&format!("/articles/{id}")).await.status(), 404);
    }

    // An edit of another field keeps a time from before the change.
    let form = editor.get_page("/editor/edit?kind=article&id=before").await.get_form("Save");
    assert_eq!(editor.submit_form(&form.with("title", "Edited")).await.status, 303);
    assert_eq!(site.get_item("article/before").await["published_at"], "2027-03-10T20:00:00+09:00");
}
