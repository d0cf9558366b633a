//! Random visits, edits and clock jumps, compared with a naive reference model.

mod naive;

use std::collections::{BTreeMap, HashSet};

use hotboard::base::calendar::{Grain, Span};
use hotboard::base::clock::{DAY, HOUR, MINUTE};
use hotboard::base::domain::Kind;
use hotboard::base::item_no::ItemNo;
use hotboard::history::moderation::discounts;
use hotboard::history::queries::Subject;
use hotboard::history::queries::referrals::Referrals;
use hotboard::history::retention::referrals;
use hotboard::history::{packed, queries};
use hotboard::storage::site::time_zones;
use jiff::{Timestamp, ToSpan};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use self::naive::{Filter, GROUPS, ITEM_COUNT, Item, Model, REFERRERS, TAGS, get_kind};
use crate::support::{TestSite, parse_time};

async fn put_model_item(site: &TestSite, item: usize, model_item: &Item) {
    let fields = json!({
        "title": "t", "group": model_item.group, "tags": model_item.tags, "author": model_item.author, "hidden": model_item.is_hidden,
        "published_at": Timestamp::from_second(model_item.published_at).unwrap(), "views": model_item.starting_total,
    });
    site.put_item(&format!("{}/{item}", get_kind(item)), fields).await;
}

async fn compare_boards(site: &TestSite, model: &Model, random: &mut Xoshiro256PlusPlus) {
    site.process_visits().await;
    let (filter, now) = (&Filter::random(random), site.now());
    let days = random.random_range(1..40_i64);
    for window in ["now", "hour", "day", "24h", "week", "month", "all", &days.to_string()] {
        let query = match window.parse::<i64>() {
            Ok(days) => format!(
                "&from={}{}",
                model.get_date(now) - (days - 1).days(),
                filter.to_query_string()
            ),
            Err(_) => format!("{window}{}", filter.to_query_string()),
        };
        let context = format!("{query} at {}", model.to_local(now));
        let [expected, before] = [0, 1]
            .map(|back| model.compute_ranking(model.get_span(window, now, back), now, filter));
        assert_eq!(site.get_board(&query).await, expected, "{context}");

        let ranks = expected
            .iter()
            .map(|(id, _)| before.iter().position(|row| row.0 == *id).map(|index| index + 1));
        let ranking = site.get_json(&format!("/api/v1/rankings?window={query}")).await;
        let actual = ranking["items"].as_array().unwrap().iter().map(|row| &row["previous_rank"]);
        assert_eq!(
            json!(actual.collect::<Vec<_>>()),
            json!(ranks.collect::<Vec<_>>()),
            "previous ranks of {context}"
        );

        let facets = [
            site.get_facet_board("tags", &query).await,
            site.get_facet_board("group", &query).await,
        ];
        assert_eq!(facets, model.rank_facets(&expected, filter), "facets of {context}");
    }
    let past = model.views.choose(random).map_or(now, |view| view.1);
    for window in ["hour", "day", "week"] {
        let query = format!(
            "{window}{}&at={}",
            filter.to_query_string(),
            Timestamp::from_second(past).unwrap()
        );
        assert_eq!(
            site.get_board(&query).await,
            model.compute_ranking(model.get_span(window, past, 0), now, filter),
            "{query}"
        );
    }
}

/// A large group's report is read from packed days, and a single series or breakdown from rows.
async fn compare_reports(site: &TestSite, random: &mut Xoshiro256PlusPlus) {
    let (store, group) = (&site.app.site, Subject::Items((3..50).map(ItemNo).collect()));
    let span = store.calendar.day_range(site.now(), -random.random_range(0..20), 15);
    let from_rows = (
        queries::load_series(store, &group, Grain::Day, span).await.unwrap(),
        queries::load_breakdown(store, &group, span).await.unwrap(),
    );
    let postgres = &mut store.postgres.admin.acquire().await.unwrap();
    let stores = (&**store, &*site.app.catalog);
    let report = queries::load_report(stores, postgres, &group, Grain::Day, span).await.unwrap();
    assert_eq!((report.series, report.breakdown), from_rows);
}

/// The remaining views must be exactly those without a referrer.
async fn compare_referrers(site: &TestSite, model: &Model, random: &mut Xoshiro256PlusPlus) {
    let (item, past) = (
        random.random_range(0..ITEM_COUNT),
        model.views.choose(random).map_or(site.now(), |view| view.1),
    );
    let subjects = [
        (Subject::Site(None), 0..ITEM_COUNT),
        (Subject::Items(vec![ItemNo(item as i32 + 1)]), item..item + 1),
    ];
    for (subject, items) in subjects {
        for window in ["hour", "day", "week"] {
            let span = model.get_span(window, past, 0);
            let read = Referrals::load_with_breakdown(
                &site.app.site,
                (&subject, Span::new(span.start, span.end)),
                9,
            );
            let (Referrals([mut actual, ..]), visits) = read.await.unwrap();
            actual.push((
                String::new(),
                visits.counted() - actual.iter().map(|row| row.1).sum::<i64>(),
            ));
            let actual: BTreeMap<_, _> = actual.into_iter().filter(|row| row.1 != 0).collect();
            assert_eq!(
                actual,
                model.sum_referrals(items.clone(), span),
                "{window} of {}",
                model.to_local(past)
            );
        }
    }
}

/// Part way through, the site changes from the first zone to the second.
async fn assert_matches_model(
    seed: u64,
    [zone, later_zone]: [&'static str; 2],
    start: &str,
    repeat_minutes: i32,
) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let site = TestSite::start_with(|config| {
        (config.zone, config.time) = (zone, std::sync::Arc::new(parse_time(start).into()));
        config.settings.repeat_window = Some(format!("{repeat_minutes}m").parse().unwrap());
    })
    .await;
    let items = (0..ITEM_COUNT).map(|item| Item {
        group: GROUPS[item % 5],
        tags: TAGS[item / 3..].into(),
        published_at: site.now() - item as i64 * DAY,
        ..Item::default()
    });
    let items = items.collect();
    let mut model = Model {
        zone,
        change: None,
        repeat_minutes,
        items,
        seen: HashSet::new(),
        views: Vec::new(),
        referrers: Vec::new(),
    };
    for (item, model_item) in model.items.iter().enumerate() {
        put_model_item(&site, item, model_item).await;
    }

    for step in 0..90 {
        if step == 45 {
            time_zones::change_time_zone(&site.app.site, "test", later_zone).await.unwrap();
            let date = model.get_date(site.now() + 10 * MINUTE).tomorrow().unwrap();
            model.change = Some((model.find_day_start(date), date, later_zone));
        }
        let longest_jump = if (45..57).contains(&step) {
            9 * HOUR
        } else if step < 25 {
            HOUR
        } else {
            *[MINUTE, HOUR, 11 * HOUR, 11 * HOUR, 3 * DAY].choose(&mut random).unwrap()
        };
        site.advance_clock(random.random_range(0..longest_jump)).await;
        let visits: Vec<_> = (0..random.random_range(0..25))
            .map(|_| {
                (
                    random.random_range(0..ITEM_COUNT),
                    random.random_range(0..6),
                    *[1, 2 * HOUR, 2 * DAY].choose(&mut random).unwrap(),
                )
            })
            .collect();
        let visits: Vec<_> = visits
            .into_iter()
            .map(|(item, member, age)| {
                (
                    item,
                    member,
                    site.now() - random.random_range(0..age),
                    *REFERRERS.choose(&mut random).unwrap(),
                )
            })
            .collect();
        let sent = visits.iter().map(|&(item, member, at, referrer)| {
    let at = Timestamp::from_second(at).unwrap();
    json!({ "kind": get_kind(item), "id": item, "member": member, "at": at, "referrer": referrer })
});
        let expected: Vec<_> = visits
            .iter()
            .map(|&(item, member, at, referrer)| model.record_visit(item, member, at, referrer))
            .collect();
        assert_eq!(site.send_batch(sent).await, expected);

        apply_random_edit(&site, &mut model, &mut random).await;
        if step % 3 == 0 {
            packed::pack_finished_days(&site.app.site).await.unwrap();
            referrals::close_finished_hours(&site.app.site).await.unwrap();
        }
        if random.random_bool(0.5) {
            compare_boards(&site, &model, &mut random).await;
            compare_reports(&site, &mut random).await;
            compare_referrers(&site, &model, &mut random).await;
        }
        if step % 10 == 0 {
            site.assert_audit_agrees().await;
        }
    }
}

async fn apply_random_edit(site: &TestSite, model: &mut Model, random: &mut Xoshiro256PlusPlus) {
    let (item, store) = (random.random_range(0..ITEM_COUNT), &site.app.site);
    let view = model.views.iter().rev().take(60).copied().nth(random.random_range(0..60));
    match (random.random_range(-3..10), view) {
        (-3, _) => model.items[item].tags = TAGS.into_iter().filter(|_| random.random()).collect(),
        (-2, _) if get_kind(item) == Kind::ARTICLE => {
            model.items[item].author = TAGS.choose(random).copied()
        }
        (-1, _) => {
            model.items[item].published_at = site.now() - 2 * DAY - random.random_range(0..DAY)
        }
        (0, _) => model.items[item].group = GROUPS.choose(random).unwrap(),
        (1, _) => model.items[item].is_hidden ^= true,
        (2, _) => model.items[item].starting_total = random.random_range(0..30),
        (3..6, Some((item, at, None))) => {
            discounts::create_discount(
                store,
                "test",
                get_kind(item),
                &item.to_string(),
                &[at],
                "rigged",
            )
            .await
            .unwrap();
            let discount_no =
                discounts::list_discounts(store, ItemNo(item as i32 + 1)).await.unwrap()[0].no;
            let hours: Vec<_> = model
                .views
                .iter()
                .map(|view| model.get_hour_key(view.1) == model.get_hour_key(at))
                .collect();
            for (view, _) in model
                .views
                .iter_mut()
                .zip(hours)
                .filter(|(view, is_discounted)| view.0 == item && *is_discounted)
            {
                view.2.get_or_insert(discount_no);
            }
        }
        (3.., Some((item, _, Some(discount_no)))) => {
            discounts::undo_discount(store, "test", get_kind(item), &item.to_string(), discount_no)
                .await
                .unwrap();
            model
                .views
                .iter_mut()
                .filter(|view| view.2 == Some(discount_no))
                .for_each(|view| view.2 = None);
        }
        _ => return,
    }
    put_model_item(site, item, &model.items[item]).await;
}

#[tokio::test]
async fn in_seoul() {
    assert_matches_model(1, ["Asia/Seoul", "UTC"], "2027-02-27T10:00:00Z", 1440).await;
}

#[tokio::test]
async fn in_kathmandu_with_half_hour_windows() {
    assert_matches_model(2, ["Asia/Kathmandu", "Pacific/Chatham"], "2027-12-31T13:00:00Z", 30)
        .await;
}

#[tokio::test]
async fn in_toronto_as_clocks_go_back() {
    assert_matches_model(3, ["America/Toronto", "Asia/Kathmandu"], "2027-11-07T01:00:00Z", 60)
        .await;
}

#[tokio::test]
async fn in_santiago_where_midnight_is_skipped() {
    assert_matches_model(4, ["America/Santiago", "Asia/Seoul"], "2027-09-04T23:00:00Z", 1440).await;
}

#[tokio::test]
async fn on_lord_howe_island_where_clocks_move_half_an_hour() {
    assert_matches_model(
        5,
        ["Australia/Lord_Howe", "Pacific/Pago_Pago"],
        "2027-04-03T10:00:00Z",
        360,
    )
    .await;
}
