//! Referrers and campaigns: their sums, their limits, and the dashboard's tables.

use hotboard::base::calendar::Grain;
use hotboard::base::referral::OTHER_VALUE;
use hotboard::history::queries::Subject;
use hotboard::history::queries::referrals::Referrals;
use hotboard::history::retention::referrals;
use hotboard::history::retention::referrals::MAX_VALUES;
use hotboard::reports::export::{self, ExportScope, Format};
use serde_json::json;
use sqlx::Executor;

use crate::merges::{assert_ok, build_merge, build_unmerge};
use crate::support::client::send_visit;
use crate::support::editor::Editor;
use crate::support::{BROWSER, Client, TestSite, to_rows};

/// One view by a new member for each referrer.
pub async fn add_referred_views(
    site: &Client,
    id: &str,
    referrers: impl IntoIterator<Item = impl AsRef<str>>,
) {
    let visit = |referrer: &str| json!({ "kind": "article", "id": id, "member": rand::random::<u64>(), "referrer": referrer });
    let visits: Vec<_> = referrers.into_iter().map(|referrer| visit(referrer.as_ref())).collect();
    for batch in visits.chunks(1000) {
        assert_eq!(site.send_batch(batch.to_vec()).await, vec!["counted"; batch.len()]);
    }
}

/// Returns today's referrers, and asserts that this hour's are the same.
async fn get_referrers(site: &TestSite, subject: Subject) -> Vec<(String, i64)> {
    site.process_visits().await;
    let store = &site.app.site;
    let read =
        async |span| Referrals::load_with_breakdown(store, (&subject, span), 5000).await.unwrap().0;
    let today = read(store.calendar.day_at(site.now())).await;
    assert_eq!(read(store.calendar.hour_at(site.now())).await, today);
    site.assert_audit_agrees().await;
    today.0[0].clone()
}

fn build_item_subject(no: i32) -> Subject {
    Subject::Items(vec![no.into()])
}

#[tokio::test]
async fn referrers_follow_a_merge_and_leave_with_a_deleted_item() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b", "c"]).await;
    add_referred_views(&site, "a", ["t.co", "t.co", "one.example", ""]).await;
    add_referred_views(&site, "b", ["t.co"]).await;
    add_referred_views(&site, "c", ["t.co", "two.example"]).await;

    assert_ok(build_merge(&site, "a", "b")).await;
    add_referred_views(&site, "a", ["t.co"]).await;
    assert_eq!(
        get_referrers(&site, build_item_subject(2)).await,
        to_rows([("t.co", 4), ("one.example", 1)])
    );
    assert_ok(build_unmerge(&site, "a")).await;
    assert_eq!(
        get_referrers(&site, build_item_subject(1)).await,
        to_rows([("t.co", 2), ("one.example", 1)])
    );
    assert_eq!(get_referrers(&site, build_item_subject(2)).await, to_rows([("t.co", 2)]));

    assert_ok(build_merge(&site, "a", "b")).await;
    site.delete_item("article/b").await;
    assert_eq!(
        get_referrers(&site, Subject::Site(None)).await,
        to_rows([("t.co", 1), ("two.example", 1)])
    );
}

#[tokio::test]
async fn excess_values_are_folded_and_frequent_ones_stay() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    for round in 0..2 {
        add_referred_views(
            &site,
            "a",
            (0..1500).map(|index| format!("invented-{round}-{index}.example")),
        )
        .await;
        site.process_visits().await;
        referrals::fold_excess_values(&site.app.site).await.unwrap();
        add_referred_views(
            &site,
            "b",
            ["real.example", "real.example", "t.co"][..2 + round].iter(),
        )
        .await;
    }
    site.process_visits().await;
    referrals::fold_excess_values(&site.app.site).await.unwrap();

    assert_eq!(
        get_referrers(&site, build_item_subject(2)).await,
        to_rows([("real.example", 4), ("t.co", 1)])
    );
    let all = get_referrers(&site, Subject::Site(None)).await;
    assert_eq!((all.len() as i64, &*all.last().unwrap().0), (MAX_VALUES + 1, OTHER_VALUE));
    assert_eq!(all.iter().map(|(_, views)| views).sum::<i64>(), 3005);
}

#[tokio::test]
async fn closing_an_hour_keeps_its_sums_and_accepts_late_views() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (store, first_hour) = (&site.app.site, site.now());
    let open_rows = async || {
        site.process_visits().await;
        referrals::close_finished_hours(store).await.unwrap();
        site.assert_audit_agrees().await;
        let rows = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM open_referrals");
        rows.fetch_one(&store.postgres.admin).await.unwrap()
    };
    add_referred_views(&site, "a", ["t.co", "one.example"]).await;
    assert_eq!(open_rows().await, 2);

    site.advance_clock(3600).await;
    add_referred_views(&site, "a", ["t.co"]).await;
    assert_eq!(open_rows().await, 1);
    let at = jiff::Timestamp::from_second(first_hour).unwrap();
    site.send_batch([
        json!({ "kind": "article", "id": "a", "member": "m", "at": at, "referrer": "t.co" }),
    ])
    .await;
    assert_eq!(open_rows().await, 1);

    let spans = [store.calendar.hour_at(first_hour), store.calendar.day_at(first_hour)];
    for (span, views) in spans.into_iter().zip([2, 3]) {
        let (actual, _) = Referrals::load_with_breakdown(store, (&build_item_subject(1), span), 10)
            .await
            .unwrap();
        assert_eq!(actual.0[0], to_rows([("t.co", views), ("one.example", 1)]));
    }
}

#[tokio::test]
async fn one_ip_adds_a_limited_number_of_values() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let visit = async |reader: u32, referrer: &str, client_ip: &str| {
        let fields = [
            ("kind", "article"),
            ("id", "a"),
            ("token", &format!("{reader:032}")),
            ("referrer", referrer),
        ];
        send_visit(
            site.build_bare_visit(&fields)
                .header("user-agent", BROWSER)
                .header("x-forwarded-for", client_ip),
        )
        .await
    };
    for reader in 0..50 {
        visit(reader, &format!("https://invented-{reader}.example/"), "203.0.113.1").await;
    }
    visit(50, "https://real.example/", "203.0.113.2").await;
    visit(51, "https://real.example/", "203.0.113.1").await;
    assert_eq!(visit(50, "https://again.example/", "203.0.113.2").await, "duplicate");

    let actual = get_referrers(&site, build_item_subject(1)).await;
    assert_eq!(actual.len(), 22);
    assert_eq!(
        [actual[0].clone(), actual[21].clone()],
        *to_rows([("real.example", 2), (OTHER_VALUE, 30)])
    );
}

/// `a` has five views and `b` has two.
async fn start_site_with_referrals() -> TestSite {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    add_referred_views(&site, "a", ["t.co", "", "", "one.example"]).await;
    add_referred_views(&site, "b", ["t.co", "t.co"]).await;
    let tagged = json!({ "kind": "article", "id": "a", "member": 1, "utm_source": "Letter", "utm_campaign": "=봄" });
    site.send_batch([tagged]).await;
    site.process_visits().await;
    site
}

#[tokio::test]
async fn the_dashboard_lists_and_ranks_by_referrals() {
    let site = start_site_with_referrals().await;

    let editor = Editor::new(&site, "editor").await;
    let csv = async |path: &str| {
        editor.get_text(path).await.lines().skip(1).map(String::from).collect::<Vec<_>>()
    };
    for path in ["/editor?csv=referrer", "/editor/reports?csv=referrer"] {
        assert_eq!(csv(path).await, ["t.co,3,42.9%", "one.example,1,14.3%", "None known,3,42.9%"]);
    }
    let campaigns = csv("/editor/item?kind=article&id=a&csv=utm_campaign").await;
    assert_eq!(campaigns, ["'=봄,1,20.0%", "None known,4,80.0%"]);

    let links = editor
        .get_page("/editor/reports")
        .await
        .select_attributes("a[href^='/editor/referred']", "href");
    let ranked =
        async |link: &str| editor.get_page(link).await.select_texts("tbody a, tbody .figure");
    assert_eq!(ranked(&links[0]).await, ["Title of b", "2", "Title of a", "1"]);
    assert_eq!(ranked(&links[3]).await, ["Title of a", "1"]);
    assert_eq!(csv(&format!("{}&csv=items", links[0])).await.len(), 2);
    assert_eq!(editor.get("/editor/referred?referrer=a&utm_source=b").await.status(), 400);
}

#[tokio::test]
async fn referrals_are_exported() {
    let site = start_site_with_referrals().await;
    let (mut file, span) = (Vec::new(), site.app.site.calendar.day_at(site.now()));
    export::export_referrals(
        &site.app.site,
        ExportScope { kind: None, grain: Grain::Day, span },
        Format::Csv,
        &mut file,
    )
    .await
    .unwrap();
    let file = String::from_utf8(file).unwrap();
    assert!(
        file.lines().count() == 6
            && file.contains("2027-03-10,article,a,Title of a,utm_source,letter,1"),
        "{file}"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_is_folded_in_bounded_steps_with_custom_plans() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    // Postgres may switch to a generic plan after five executions, which the role setting forces.
    let setup = "ALTER ROLE CURRENT_USER SET plan_cache_mode = force_generic_plan;
        CREATE TABLE deleted_rows (transaction_id xid8, plan_cache_mode text);
        CREATE FUNCTION record_deletion() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO deleted_rows
            SELECT pg_current_xact_id(), current_setting('plan_cache_mode') FROM old_rows;
            RETURN NULL;
        END $$;
        CREATE TRIGGER record_deletion AFTER DELETE ON site_referrals
        REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION record_deletion()";
    site.app.site.postgres.admin.execute(setup).await.unwrap();
    add_referred_views(&site, "a", (0..30_000).map(|index| format!("invented-{index}.example")))
        .await;
    site.process_visits().await;
    let store = site.config.open().await.unwrap();
    referrals::fold_excess_values(&store).await.unwrap();

    let steps = sqlx::query_as::<_, (i64, String)>(
        "SELECT count(*), plan_cache_mode FROM deleted_rows GROUP BY transaction_id, 2",
    );
    let steps = steps.fetch_all(&store.postgres.admin).await.unwrap();
    let is_bounded =
        |(row_count, mode): &(i64, String)| *row_count <= 5000 && mode == "force_custom_plan";
    assert!(!steps.is_empty() && steps.iter().all(is_bounded), "{steps:?}");
    let all = get_referrers(&site, Subject::Site(None)).await;
    assert_eq!(all.last().unwrap(), &(OTHER_VALUE.to_owned(), 30_000 - MAX_VALUES));
}
