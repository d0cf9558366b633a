//! Bulk changes to the items that are selected in the dashboard's list.

use serde_json::json;

use crate::support::TestSite;
use crate::support::editor::{Editor, Form, Page};

const LIST: &str = "/editor/items";

/// Selects the items with these `ids`, and the action `change`.
fn fill_form(page: &Page, ids: &[&str], change: &str) -> Form {
    let checkboxes = page.select_attributes("[name=item]", "value").into_iter();
    let selected = checkboxes.filter(|value| ids.contains(&value.rsplit(' ').next().unwrap()));
    selected
        .fold(page.get_form("Apply").with("change", change), |form, value| form.and("item", &value))
}

fn get_selected_titles(page: &Page) -> Vec<String> {
    let mut titles = page.select_attributes("[name=item][checked]", "aria-label");
    titles.sort();
    titles
}

#[tokio::test]
async fn publish_releases_a_scheduled_item() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "t", "published_at": "2027-06-01T09:00" })).await;
    let editor = Editor::new(&site, "first").await;
    editor.submit_form(&fill_form(&editor.get_page(LIST).await, &["a"], "publish")).await;
    assert_eq!(site.get_item("article/a").await["published_at"], "2027-03-10T12:30:00+00:00");
    assert_eq!(site.get("/articles/a").await.status(), 200);
}

#[tokio::test]
async fn a_change_without_effect_is_not_reported_as_done() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "t", "group": "City", "tags": ["City"] })).await;
    let editor = Editor::new(&site, "first").await;
    for change in ["publish", "unhide", "group", "tag"] {
        let form = fill_form(&editor.get_page(LIST).await, &["a"], change).with("text", "City");
        let page = editor.submit_form(&form).await;
        assert_eq!(page.status, 409, "{change}");
        assert!(
            page.select_texts("main [role=alert]")[0].contains("Nothing was changed"),
            "{change}"
        );
    }
}

#[tokio::test]
async fn invalid_input_keeps_the_selection() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b", "c"]).await;
    let editor = Editor::new(&site, "first").await;
    let page =
        editor.submit_form(&fill_form(&editor.get_page(LIST).await, &["a", "b"], "hide")).await;
    assert_eq!(page.status, 400);
    assert_eq!(get_selected_titles(&page), ["Title of a", "Title of b"]);

    assert_eq!(editor.submit_form(&page.get_form("Apply").with("text", "Legal")).await.status, 303);
    assert_eq!(
        editor.get_page("/editor/items?state=hidden").await.select_texts("tbody a").len(),
        2
    );
}

#[tokio::test]
async fn a_conflict_keeps_selected_items_that_left_the_list() {
    let site = TestSite::start().await;
    for id in ["a", "b", "c"] {
        site.put_item(&format!("article/{id}"), json!({ "title": id, "draft": true })).await;
    }
    let editor = Editor::new(&site, "first").await;
    let list = editor.get_page("/editor/items?state=draft").await;
    site.put_articles(&["a", "b"]).await;

    let page =
        editor.submit_form(&fill_form(&list, &["a", "b", "c"], "tag").with("text", "new")).await;
    assert_eq!(page.status, 409);
    assert_eq!(get_selected_titles(&page), ["Title of a", "Title of b", "c"]);
    let cause = &page.select_texts("main [role=alert]")[0];
    assert!(cause.contains("Title of a") && cause.contains("Title of b"), "{cause}");

    let page = editor.submit_form(&page.get_form("Apply")).await;
    assert_eq!((page.status, page.select_texts("tbody a")), (303, vec!["c".into()]));
    assert_eq!(site.get_item("article/a").await["tags"], json!(["new"]));
}

#[tokio::test]
async fn a_refused_list_can_be_searched() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let response = Editor::new(&site, "first").await.get("/editor/change-items?q=a").await;
    assert_eq!(response.status(), 303);
    assert_eq!(response.headers()["location"], "/editor/items?q=a");
}
