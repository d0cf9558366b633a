//! An editor's draft, schedule or hiding stays until a request changes that field explicitly.

use hotboard::base::clock::{DAY, HOUR};
use serde_json::{Value, json};

use crate::import::import_items;
use crate::support::editor::Editor;
use crate::support::released::FORMAT_1;
use crate::support::{TestSite, wait_for_refresh};

const NEW: &str = "/editor/edit?kind=article";
const EDIT: &str = "/editor/edit?kind=article&id=a";
const LATER: &str = "2027-06-01T09:00";

async fn is_public(site: &TestSite, id: &str) -> bool {
    wait_for_refresh(&site.app.site).await;
    site.get(&format!("/articles/{id}")).await.status() == 200
}

#[tokio::test]
async fn only_the_publish_button_publishes() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let press = async |path, button, date: &str| {
        let form =
            editor.get_page(path).await.get_form(button).with("id", "a").with("title", "Held");
        assert_eq!(editor.submit_form(&form.with("published_at", date)).await.status, 303);
        is_public(&site, "a").await
    };
    assert_eq!(
        editor.get_page(NEW).await.select_texts("main button")[0],
        "Save draft",
        "Enter presses it"
    );
    assert!(!press(NEW, "Save draft", "").await);
    assert!(!press(EDIT, "Save draft", "2020-01-01T09:00").await);
    for earlier_date in ["", "2020-01-01T09:00"] {
        assert!(!press(EDIT, "Publish", LATER).await);
        assert!(!press(EDIT, "Save", earlier_date).await);
    }

    site.advance_clock(HOUR).await;
    site.put_articles(&["1", "2", "3", "4", "5"]).await;
    site.advance_clock(HOUR).await;
    assert!(press(EDIT, "Publish", "").await);
    assert_eq!(site.get_item("article/a").await["published_at"], "2027-03-10T14:30:00+00:00");
    assert!(site.get_text("/").await.contains("Held"));
    assert!(!press(EDIT, "Unpublish", "").await);
}

#[tokio::test]
async fn a_draft_published_by_api_or_import_reaches_the_front_page() {
    let site = TestSite::start().await;
    for id in ["by-key", "by-file"] {
        site.put_item(&format!("article/{id}"), json!({ "title": id, "draft": true })).await;
    }
    site.advance_clock(HOUR).await;
    site.put_articles(&["1", "2", "3", "4", "5"]).await;
    site.advance_clock(HOUR).await;
    site.put_item("article/by-key", json!({ "title": "by-key" })).await;
    let file = "id,title,draft,published_at\nby-file,by-file,no,\n";
    assert_eq!(import_items(&site, "article", file, &[]).await, Ok([0, 1, 0]));
    assert_eq!(import_items(&site, "article", file, &[]).await, Ok([0, 0, 1]));
    let front = site.get_text("/").await;
    assert!(front.contains("by-key") && front.contains("by-file"));
}

#[tokio::test]
async fn a_put_keeps_an_editors_visibility_unless_it_names_the_field() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let new = async |button| editor.get_page(NEW).await.get_form(button).with("title", "t");
    editor.submit_form(&new("Save draft").await.with("id", "draft")).await;
    editor
        .submit_form(&new("Publish").await.with("id", "scheduled").with("published_at", LATER))
        .await;
    site.put_articles(&["hidden", "withdrawn"]).await;
    let hide = editor.get_page("/editor/item?kind=article&id=hidden").await.get_form("Hide");
    assert_eq!(editor.submit_form(&hide.clone().with("reason", " ")).await.status, 400);
    editor.submit_form(&hide.with("reason", "Legal")).await;
    editor
        .submit_form(&editor.get_page(&format!("{NEW}&id=withdrawn")).await.get_form("Unpublish"))
        .await;
    // Saving an API client's draft unchanged also makes it the editor's decision.
    for id in ["confirmed", "resaved"] {
        site.put_item(&format!("article/{id}"), json!({ "title": "t", "draft": true })).await;
    }
    site.put_item(
        "article/approved",
        json!({ "title": "t", "draft": true, "published_at": LATER }),
    )
    .await;
    editor
        .submit_form(&editor.get_page(&format!("{NEW}&id=resaved")).await.get_form("Save draft"))
        .await;
    editor
        .submit_form(&editor.get_page(&format!("{NEW}&id=approved")).await.get_form("Publish"))
        .await;
    let file = "id,title,draft\nuploaded,t,yes\nconfirmed,t,yes\n";
    let read = editor.get_page("/editor/import").await.get_form("Read the file").with_file(file);
    editor.submit_form(&editor.submit_form(&read).await.get_form("Import")).await;

    let cases = [
        ("draft", "draft", json!(false)),
        ("withdrawn", "draft", json!(false)),
        ("uploaded", "draft", json!(false)),
        ("confirmed", "draft", json!(false)),
        ("resaved", "draft", json!(false)),
        ("approved", "published_at", Value::Null),
        ("hidden", "hidden", json!(false)),
        ("scheduled", "published_at", Value::Null),
    ];
    for (id, field, published_value) in cases {
        let item = format!("article/{id}");
        let mut read_back = site.get_item(&item).await;
        let held_value = read_back[field].clone();
        assert_ne!(held_value, published_value, "{id}");
        read_back["title"] = "Sent back whole".into();
        site.put_item(&item, read_back).await;
        assert_eq!(
            site.put_item(&item, json!({ "title": "Corrected" })).await[field],
            held_value,
            "{id}"
        );
        assert_eq!(
            site.put_item(&item, json!({ "title": "t", field: published_value })).await[field],
            published_value
        );

        // A value that the API client set is still cleared by omitting the field.
        site.put_item(&item, json!({ "title": "t", field: held_value })).await;
        assert_eq!(
            site.put_item(&item, json!({ "title": "t" })).await[field],
            published_value,
            "{id}"
        );
    }
}

#[tokio::test]
async fn a_draft_is_not_saved_into_an_item_published_meanwhile() {
    let site = TestSite::start().await;
    let (first, second) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    site.put_item("article/a", json!({ "title": "t", "draft": true })).await;
    let notes = first.get_page(EDIT).await.get_form("Save draft").with("body", "Unchecked notes");
    second.submit_form(&second.get_page(EDIT).await.get_form("Publish")).await;
    site.advance_clock(DAY).await;

    let warning = first.submit_form(&notes).await;
    assert!(warning.status == 409 && warning.html.contains("published meanwhile"));
    assert_eq!(site.get_item("article/a").await["body"], Value::Null);
    assert_eq!(first.submit_form(&warning.get_form("Save")).await.status, 303);
    assert!(is_public(&site, "a").await);
}

#[tokio::test]
async fn publishing_from_a_stale_form_shows_the_conflict() {
    let site = TestSite::start().await;
    let (first, second) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    site.put_item("article/a", json!({ "title": "t", "published_at": LATER })).await;
    let publish = first.get_page(EDIT).await.get_form("Publish").with("published_at", "");
    second.submit_form(&second.get_page(EDIT).await.get_form("Unpublish")).await;
    let page = first.submit_form(&publish).await;
    assert!(page.status == 409 && !is_public(&site, "a").await);

    second
        .submit_form(&second.get_page(EDIT).await.get_form("Save draft").with("body", "Unread"))
        .await;
    let page = first.submit_form(&page.get_form("Publish").with("title", "Mine")).await;
    assert!(page.select_texts("#body") == ["Unread"] && !is_public(&site, "a").await);
    first.submit_form(&page.get_form("Publish")).await;
    let shown = site.get_text("/articles/a").await;
    assert!(shown.contains("Mine") && shown.contains("Unread"));
}

#[tokio::test]
async fn an_upgrade_keeps_editors_drafts_and_versions() {
    let config = FORMAT_1.create_config();
    FORMAT_1.fill_data_directory(&config.storage.data_dir).await;
    let site = config.start().await;
    site.put_articles(&["editors-draft", "editors-schedule", "backends-draft", "hidden", "market"])
        .await;
    for (id, expected) in
        [("editors-draft", false), ("editors-schedule", false), ("backends-draft", true)]
    {
        assert_eq!(is_public(&site, id).await, expected, "{id}");
    }
    assert_eq!(site.get_item("article/hidden").await["hidden"], true);

    let editor = Editor::new(&site, "first").await;
    let version = &editor
        .get_page(&format!("{NEW}&id=market"))
        .await
        .select_attributes("#versions a", "href")[0];
    editor.submit_form(&editor.get_page(version).await.get_form("Save")).await;
    let before = &FORMAT_1.load_responses()["api"]["/api/v1/items/article/market"];
    for field in ["title", "body", "image", "author"] {
        assert_eq!(site.get_item("article/market").await[field], before[field]);
    }
}

#[tokio::test]
async fn a_draft_is_not_saved_into_an_item_scheduled_meanwhile() {
    let site = TestSite::start().await;
    let (first, second) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    site.put_item("article/a", json!({ "title": "t", "draft": true })).await;
    let notes = first.get_page(EDIT).await.get_form("Save draft").with("body", "Unchecked notes");
    second
        .submit_form(&second.get_page(EDIT).await.get_form("Publish").with("published_at", LATER))
        .await;

    let warning = first.submit_form(&notes).await;
    assert!(warning.status == 409 && warning.html.contains("scheduled meanwhile"));
    assert_eq!(site.get_item("article/a").await["body"], Value::Null);
    assert_eq!(first.submit_form(&warning.get_form("Save")).await.status, 303);
    let item = site.get_item("article/a").await;
    assert_eq!([&item["body"], &item["draft"]], [&json!("Unchecked notes"), &json!(false)]);
}
