//! The periods and items that the dashboard's reports and audit log cover.

use hotboard::auth::{Role, Secret, editors};
use hotboard::base::clock::{DAY, HOUR};
use serde_json::json;

use crate::support::TestSite;
use crate::support::editor::Editor;

#[tokio::test]
async fn a_report_over_several_days_ignores_the_hour_and_marks_hidden_items() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "A", "hidden": true })).await;
    let first_day = site.app.site.calendar.date_at(site.app.site.clock.now());
    site.add_views("a", 3).await;
    site.advance_clock(DAY).await;
    site.add_views("a", 4).await;

    site.process_visits().await;
    let (editor, next_day) = (Editor::new(&site, "ed").await, first_day.tomorrow().unwrap());

    let page =
        editor.get_page(&format!("/editor/reports?from={first_day}&to={next_day}&hour=3")).await;
    assert_eq!(page.select_texts(".figures strong")[0], "7");
    assert!(page.select_texts(".notice")[0].contains("choose a single day"));
    assert_eq!(page.select_texts("td .badge"), ["Hidden"]);
}

#[tokio::test]
async fn a_report_counts_the_unknown_ids_of_its_kind() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    site.add_views("a", 4).await;
    site.send_batch(
        [1, 2].map(|member| json!({ "kind": "article", "id": "nothing", "member": member })),
    )
    .await;
    site.process_visits().await;
    let editor = Editor::new(&site, "first").await;
    for (kind, not_counted) in [("", "2"), ("article", "2"), ("popup", "0")] {
        let page = editor.get_page(&format!("/editor/reports?kind={kind}")).await;
        assert_eq!(page.select_texts(".figures strong")[2], not_counted, "{kind}");
    }
}

#[tokio::test]
async fn a_discount_lists_its_hours_in_the_report_and_the_audit_log() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "A (popup b)", "views": 100 })).await;
    let (calendar, mut hours) = (&site.app.site.calendar, Vec::new());
    for views in [1, 20, 300] {
        hours.push(calendar.hour_at(site.app.site.clock.now()).start);
        site.add_views("a", views).await;
        site.process_visits().await;
        site.advance_clock(HOUR).await;
    }
    site.advance_clock(5 * DAY).await;
    let editor = Editor::new(&site, "ed").await;
    let path = format!(
        "/editor/item?kind=article&id=a&from=2020-01-01&to={}",
        calendar.date_at(site.app.site.clock.now())
    );
    let page = editor.get_page(&path).await;
    assert_eq!(
        (
            page.select_texts("[name=hour][type=checkbox]").len(),
            page.select_texts("#first-hour").len()
        ),
        (3, 1)
    );

    let form = page.get_form("Discount").with("reason", "Rigged").with("hour", hours[0]);
    editor.submit_form(&form.and("hour", &hours[2].to_string())).await;
    site.process_visits().await;
    let page = editor.get_page(&path).await;
    assert_eq!(page.select_texts(".figures strong")[..3], ["20", "301", "120"]);
    assert_eq!(
        page.select_texts("li span")
            .iter()
            .filter(|text| text.contains("Rigged") && text.contains("; "))
            .count(),
        1
    );
    let today = editor.get_page("/editor/item?kind=article&id=a&to=2099-01-01").await;
    assert_eq!(today.select_texts(".figures strong")[..3], ["0", "0", "120"]);
    assert_eq!(
        editor.submit_form(&page.get_form("Undo")).await.select_attributes("[name=from]", "value"),
        ["2020-01-01"]
    );

    let audit_log = editor.get_page("/editor/changes?q=rigGED").await;
    assert_eq!(
        audit_log.select_attributes("tbody a", "href"),
        ["/editor/item?kind=article&id=a"; 2]
    );
    let details = audit_log.select_texts("tbody td:last-child");
    let last_hour = calendar.to_local(hours[2]).strftime("%F %R").to_string();
    assert!(
        details.len() == 2 && details.iter().all(|detail| detail.contains(&last_hour)),
        "{details:?}"
    );
}

#[tokio::test]
async fn an_invitation_says_when_it_has_expired() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "ed").await;
    editors::add_editor(&site.app.site, "ed", "guest", Role::Viewer, &Secret::generate())
        .await
        .unwrap();
    assert!(!editor.get_text("/editor/people").await.contains("Invitation expired"));
    site.advance_clock(3 * DAY + 1).await;
    assert!(editor.get_text("/editor/people").await.contains("Invitation expired"));
}
