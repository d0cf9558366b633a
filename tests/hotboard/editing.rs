//! Concurrent edits are merged or reported, and earlier versions can be restored.

use hotboard::catalog::editing::versions::MAX_VERSIONS;
use serde_json::json;

use crate::support::TestSite;
use crate::support::editor::{Editor, Page};

const NEW: &str = "/editor/edit?kind=article";
const EDIT: &str = "/editor/edit?kind=article&id=a";
const ITEM: &str = "/editor/item?kind=article&id=a";

#[tokio::test]
async fn a_failed_save_keeps_the_input() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let body = "Long </textarea> work";
    let form = editor.get_page(NEW).await.get_form("Publish").with("id", "a").with("body", body);
    let page = editor.submit_form(&form.with("views", "lots")).await;
    assert_eq!((page.status, page.select_texts("#body")), (422, vec![body.into()]));
    assert!(
        page.html.contains("Title: This is required.") && page.html.contains("not a whole number")
    );

    site.put_articles(&["a"]).await;
    let page =
        editor.submit_form(&page.get_form("Publish").with("title", "Mine").with("views", "")).await;
    assert_eq!((page.status, page.select_texts("#body")), (409, vec![body.into()]));
}

#[tokio::test]
async fn saving_a_deleted_item_keeps_the_input() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let editor = Editor::new(&site, "first").await;
    let body = "Long </textarea> work";
    let form = editor.get_page(EDIT).await.get_form("Save").with("body", body);
    site.delete_item("article/a").await;
    let page = editor.submit_form(&form).await;
    assert!(page.status == 409 && page.html.contains("deleted this item meanwhile"));
    editor.submit_form(&page.get_form("Save draft")).await;
    assert_eq!(site.get_item("article/a").await["body"], body);
}

#[tokio::test]
async fn changes_to_different_fields_are_merged() {
    // The second 01:30 of this night.
    let site = TestSite::start_in_zone("America/Toronto", "2027-11-08T12:00:00Z").await;
    let date = "2027-11-07T01:30:00-05:00";
    site.put_item("article/a", json!({ "title": "One", "body": "a\nb", "published_at": date }))
        .await;
    let (first, second) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    // A browser sends CRLF line endings, and times without an offset.
    let form = first.get_page(EDIT).await.get_form("Save").with("body", "a\r\nb");
    let form = form.with("published_at", "2027-11-07T01:30").with("group", "Same");
    second
        .submit_form(
            &second
                .get_page(EDIT)
                .await
                .get_form("Save")
                .with("body", "Theirs")
                .with("group", "Same"),
        )
        .await;

    assert_eq!(first.submit_form(&form.with("title", "Two")).await.status, 303);
    let item = site.get_item("article/a").await;
    assert_eq!([&item["title"], &item["body"], &item["published_at"]], ["Two", "Theirs", date]);
    assert!(
        first
            .get_text("/editor/changes?csv=changes")
            .await
            .contains("first,edited,Two (article a),title\n")
    );
}

#[tokio::test]
async fn a_conflict_is_shown_until_the_editor_resolves_it() {
    let site = TestSite::start().await;
    let prefix = "A long opening. ".repeat(500);
    let write = async |suffix: &str| {
        site.put_item("article/a", json!({ "title": suffix, "body": format!("{prefix}{suffix}") }))
            .await
    };
    write("first").await;
    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page(EDIT).await.get_form("Save").with("title", "mine");
    write("theirs").await;

    let page = editor.submit_form(&form.with("body", format!("{prefix}mine"))).await;
    assert_eq!(page.status, 409);
    assert_eq!(
        page.select_texts(".diff p")[2..],
        [format!("{prefix}theirs"), format!("{prefix}mine")]
    );
    assert_eq!(page.select_texts(".diff :is(del, ins)"), ["theirs", "mine", "theirs", "mine"]);
    let page = editor.submit_form(&page.get_form("Preview")).await;
    assert_eq!((page.select_texts("#preview h1").len(), page.select_texts(".diff").len()), (1, 2));
    let page = editor.submit_form(&page.get_form("Save")).await;
    assert_eq!(page.status, 409, "neither Preview nor a second Save decides");

    let choose = |page: &Page| {
        let mine = &page.select_attributes("[name='keep.body']", "value")[1];
        page.get_form("Save").with("keep.title", "theirs").with("keep.body", mine)
    };
    write("newer").await;
    let page = editor.submit_form(&choose(&page)).await;
    assert!(page.status == 409 && page.select_texts("del").contains(&"newer".into()));
    assert_eq!(editor.submit_form(&choose(&page)).await.status, 303);
    let item = site.get_item("article/a").await;
    assert_eq!([&item["title"], &item["body"]], ["newer", &format!("{prefix}mine")]);
}

#[tokio::test]
async fn a_stale_hide_unhide_or_delete_is_a_conflict() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (first, second) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    let hide = async |editor: &Editor<'_>| {
        editor.get_page(ITEM).await.get_form("Hide").with("reason", "Legal")
    };
    let unhide =
        async |editor: &Editor<'_>| editor.get_page(ITEM).await.get_form("Put back on the boards");

    let (stale_hide, stale_delete) =
        (hide(&first).await, first.get_page(ITEM).await.get_form("Delete for good"));
    second.submit_form(&hide(&second).await).await;
    let stale_unhide = unhide(&first).await;
    second.submit_form(&unhide(&second).await).await;
    assert_eq!(first.submit_form(&stale_hide).await.status, 409);
    assert_eq!(first.submit_form(&stale_delete).await.status, 409);

    let fresh_hide = hide(&second).await;
    site.put_item("article/a", json!({ "title": "A new title is no decision" })).await;
    assert_eq!(second.submit_form(&fresh_hide).await.status, 303);
    assert_eq!(first.submit_form(&stale_unhide).await.status, 409);
    assert_eq!(site.get_item("article/a").await["hidden"], true);
}

#[tokio::test]
async fn an_editors_version_survives_many_api_writes() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "From the backend" })).await;
    let editor = Editor::new(&site, "first").await;
    let save = async |body: &str| {
        editor.submit_form(&editor.get_page(EDIT).await.get_form("Save").with("body", body)).await
    };
    let versions = async || editor.get_page(EDIT).await.select_attributes("#versions a", "href");
    save("An editor's words").await;
    for round in 0..=MAX_VERSIONS {
        site.put_item("article/a", json!({ "title": format!("Sync {round}"), "draft": true }))
            .await;
    }
    assert_eq!(versions().await.len(), 2);

    let earlier = editor.get_page(&versions().await[0]).await;
    assert_eq!(
        earlier.select_texts(".diff p"),
        ["Sync 50", "From the backend", "", "An editor's words"]
    );
    editor.submit_form(&earlier.get_form("Save draft")).await;
    let item = site.get_item("article/a").await;
    assert_eq!([&item["body"], &item["draft"]], [&json!("An editor's words"), &json!(true)]);

    editor.submit_form(&editor.get_page(EDIT).await.get_form("Publish")).await;
    for round in 0..MAX_VERSIONS {
        save(&round.to_string()).await;
    }
    assert_eq!(versions().await.len() as i64, MAX_VERSIONS);
}

#[tokio::test]
async fn versions_survive_an_api_deletion_but_not_a_dashboard_deletion() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page(NEW).await.get_form("Save draft").with("id", "a").with("title", "t");
    editor.submit_form(&form.with("body", "Hard work")).await;
    let versions_after_recreating = async || {
        site.put_articles(&["a"]).await;
        editor.get_page(EDIT).await.select_attributes("#versions a", "href")
    };
    site.delete_item("article/a").await;
    assert_eq!(
        editor.get_page(&versions_after_recreating().await[0]).await.select_texts("#body"),
        ["Hard work"]
    );
    editor.submit_form(&editor.get_page(ITEM).await.get_form("Delete for good")).await;
    assert!(versions_after_recreating().await.is_empty());
}

#[tokio::test]
async fn a_bulk_change_is_atomic() {
    let site = TestSite::start().await;
    for id in ["a", "b", "c"] {
        site.put_item(&format!("article/{id}"), json!({ "title": id, "tags": ["old"] })).await;
    }
    let editor = Editor::new(&site, "ed").await;
    let form = async |change: &str, text: &str| {
        let page = editor.get_page("/editor/items").await;
        let form = page.get_form("Apply").with("change", change).with("text", text);
        let selected = page
            .select_attributes("[name=item]", "value")
            .into_iter()
            .filter(|value| !value.ends_with(" a"));
        selected.fold(form, |form, item| form.and("item", &item))
    };
    let count_listed = async |query: &str| {
        editor.get_page(&format!("/editor/items?{query}")).await.select_texts("tbody a").len()
    };
    for (change, text, query, count) in [
        ("tag", "new", "facet=tags:new&facet=tags:old", 2),
        ("group", "City", "group=City", 2),
        ("hide", "Rigged", "state=hidden", 2),
        ("unhide", "", "state=hidden", 0),
        ("unpublish", "", "state=draft", 2),
        ("publish", "", "state=draft", 0),
    ] {
        assert_eq!(editor.submit_form(&form(change, text).await).await.status, 303, "{change}");
        assert_eq!(count_listed(query).await, count, "{change}");
    }

    assert_eq!(
        editor.get_page("/editor/edit?kind=article&id=b").await.select_texts("#versions li").len(),
        3
    );

    let stale = form("unpublish", "").await;
    site.put_item("article/b", json!({ "title": "Corrected" })).await;
    assert_eq!(editor.submit_form(&stale).await.status, 409);
    assert_eq!(count_listed("state=draft").await, 0);
}

/// Returns the conflict page for a draft whose title went from "Original" to "Mine" and "Theirs".
async fn create_conflict(site: &TestSite, editor: &Editor<'_>) -> Page {
    site.put_item("article/a", json!({ "title": "Original", "draft": true })).await;
    let form = editor.get_page(EDIT).await.get_form("Save draft").with("title", "Mine");
    site.put_item("article/a", json!({ "title": "Theirs", "draft": true })).await;
    editor.submit_form(&form).await
}

#[tokio::test]
async fn choosing_mine_holds_when_mine_is_the_original() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    for button in ["Save draft", "Publish"] {
        let page = create_conflict(&site, &editor).await;
        let mine = &page.select_attributes("[name='keep.title']", "value")[1];
        let form = page.get_form(button).with("title", "Original").with("keep.title", mine);
        assert_eq!(editor.submit_form(&form).await.status, 303, "{button}");
        assert_eq!(site.get_item("article/a").await["title"], "Original", "{button}");
    }
}

#[tokio::test]
async fn choosing_theirs_holds_when_theirs_is_the_original() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let page = create_conflict(&site, &editor).await;
    site.put_item("article/a", json!({ "title": "Original", "draft": true })).await;
    editor.submit_form(&page.get_form("Save draft").with("keep.title", "theirs")).await;
    assert_eq!(site.get_item("article/a").await["title"], "Original");
}
