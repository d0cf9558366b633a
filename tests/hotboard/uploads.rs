//! Importing through the dashboard.

use hotboard::base::clock::DAY;
use serde_json::json;

use crate::import::import_items;
use crate::support::TestSite;
use crate::support::editor::{Editor, Page};

async fn upload_file(editor: &Editor<'_>, file: impl AsRef<[u8]>) -> Page {
    editor
        .submit_form(
            &editor.get_page("/editor/import").await.get_form("Read the file").with_file(file),
        )
        .await
}

#[tokio::test]
async fn an_upload_is_imported_only_as_last_previewed() {
    let site = TestSite::start().await;
    site.put_articles(&["a"]).await;
    let (editor, other) = (Editor::new(&site, "first").await, Editor::new(&site, "second").await);
    let page = upload_file(&editor, "id,title,group\na,Renamed,\nb,Added,North\n").await;
    let effects = ["b", "Added", "New", "a", "Renamed", "Title: Title of a → Renamed"];
    assert_eq!(page.select_texts("[aria-label='What changes'] td"), effects);

    for changed in [
        page.get_form("Import").with("kind", "popup"),
        page.get_form("Import").without("group=group").and("column", "group="),
    ] {
        assert!(
            editor.submit_form(&changed).await.select_texts("[role=alert]")[0]
                .contains("nothing was imported yet")
        );
    }
    assert_eq!(
        other
            .submit_form(&page.get_form("Import").with("token", other.session.form_token()))
            .await
            .status,
        404
    );
    assert_eq!(site.get_item("article/a").await["title"], "Title of a");

    let second = site.start_another(|_| {}).await;
    let editor_on_second = Editor::on_instance(&second, &editor);
    assert!(
        editor_on_second
            .submit_form(&page.get_form("Import"))
            .await
            .html
            .contains("Imported: 1 added, 1 changed")
    );
    assert_eq!(site.get_item("article/b").await["group"], "North");
}

#[tokio::test]
async fn the_valid_rows_import_and_a_corrected_file_keeps_the_mapping() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let check = upload_file(&editor, "code,name,group\na,,x\nb,Good,x\n").await.get_form("Check");
    let check = check
        .and("column", "id=code")
        .and("column", "title=name")
        .without("group=group")
        .and("column", "group=");
    let page = editor.submit_form(&check).await;
    assert!(
        page.select_texts("[role=alert]")[0].contains("Row 2, column \"name\": This is required")
    );

    let done = editor.submit_form(&page.get_form("Import only the good rows (1)")).await;
    let bad_rows = editor.get_text(&done.select_attributes("a[download]", "href")[0]).await;
    assert!(
        bad_rows.starts_with("\u{feff}code,name,group,cause\na,,x,\"Row 2")
            && bad_rows.lines().count() == 2,
        "{bad_rows}"
    );

    let corrected = "name,code,group,draft\nCorrected,a,x,yes\n";
    let page = editor.submit_form(&page.get_form("Read the file").with_file(corrected)).await;
    editor.submit_form(&page.get_form("Import")).await;
    let item = site.get_item("article/a").await;
    assert_eq!(
        [&item["title"], &item["group"], &item["draft"]],
        [&json!("Corrected"), &json!(null), &json!(true)]
    );
}

#[tokio::test]
async fn the_guessed_encoding_and_header_can_be_changed() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let page = upload_file(
        &editor,
        encoding_rs::EUC_KR.encode("List,2027,\nid,title,group\na,Pop-up,서울\n").0,
    )
    .await;
    assert_eq!(page.select_texts("[name=header_row] [selected]"), ["2 (guessed)"]);
    let page = editor.submit_form(&page.get_form("Check").with("encoding", "EUC-KR")).await;
    editor.submit_form(&page.get_form("Import")).await;
    assert_eq!(site.get_item("article/a").await["group"], "서울");

    site.advance_clock(2 * DAY).await;
    hotboard::history::retention::prune_expired_rows(&site.app.site).await.unwrap();
    assert!(
        editor.submit_form(&page.get_form("Check")).await.select_texts("[role=alert]")[0]
            .contains("send it again")
    );
}

#[tokio::test]
async fn a_field_that_first_appears_below_the_preview_is_kept() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let mut objects: Vec<_> = (0..9).map(|id| json!({ "id": id, "title": "t" })).collect();
    objects[8]["draft"] = true.into();
    editor
        .submit_form(&upload_file(&editor, json!(objects).to_string()).await.get_form("Import"))
        .await;
    assert_eq!(
        [site.get("/articles/7").await.status(), site.get("/articles/8").await.status()],
        [200, 404]
    );
}

#[tokio::test]
async fn a_downloaded_bad_row_is_refused_until_it_is_corrected() {
    let site = TestSite::start().await;
    let editor = Editor::new(&site, "first").await;
    let page = upload_file(&editor, "id,title\ngood,t\n1.16801E+18,t\nb,#N/A\n").await;
    let rest = editor.get_text(&page.select_attributes("a[download]", "href")[0]).await;
    let error = import_items(&site, "article", rest, &[]).await.unwrap_err();
    assert!(error.contains("row 2") && error.contains("row 3"), "{error}");
}

#[tokio::test]
async fn a_column_mapping_survives_crlf_and_an_unreadable_file() {
    let site = TestSite::start().await;
    let (editor, file) = (Editor::new(&site, "first").await, "\"Our\ncode\",title\na,t\n");
    let form =
        upload_file(&editor, file).await.get_form("Read the file").and("column", "id=Our\r\ncode");
    let page = editor.submit_form(&form.with_file("\"open,title\n")).await;
    let page = editor.submit_form(&page.get_form("Read the file").with_file(file)).await;
    assert!(editor.submit_form(&page.get_form("Import")).await.html.contains("Imported: 1 added"));
}
