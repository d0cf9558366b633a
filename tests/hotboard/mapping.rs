//! How a file's columns and rows map to fields and items.

use serde_json::json;

use crate::import::{import_items, run_import_with};
use crate::support::TestSite;
use crate::support::process::Installation;

#[tokio::test]
async fn an_id_and_a_group_can_be_made_of_several_columns() {
    let site = TestSite::start().await;
    let file = "city,district,name\nSeoul,North,Maple Court\nSeoul,,Maple Court\n";
    let columns = ["id=district", "id=name", "title=name", "group=city", "group=district"];
    assert_eq!(import_items(&site, "apartment", file, &columns).await, Ok([2, 0, 0]));
    assert_eq!(site.get_item("apartment/North%2FMaple%20Court").await["group"], "Seoul > North");
    assert_eq!(site.get_item("apartment/%2FMaple%20Court").await["group"], "Seoul");
    let error =
        import_items(&site, "apartment", file, &["id=district", "id=nome", "title=name"]).await;
    assert!(error.unwrap_err().contains(r#"no column "nome""#));
}

#[tokio::test]
async fn a_file_without_titles_changes_items_and_adds_none() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    assert_eq!(
        import_items(&site, "article", "Notes\nid,group\na,North\nb,\n", &[]).await,
        Ok([0, 1, 1])
    );
    assert_eq!(
        import_items(&site, "article", r#"[{"id":"b","views":3},{"id":"c","title":"t"}]"#, &[])
            .await,
        Ok([1, 1, 0])
    );
    let item = site.get_item("article/a").await;
    assert_eq!([&item["title"], &item["group"]], ["Title of a", "North"]);

    for (file, cause) in [
        ("id,group\na,South\nnew,South\n", r#"row 3: no item has the id "new""#),
        ("id,name,group\nnew,Name,South\n", r#"no column "title""#),
        ("id,name\na,Name\n", r#"no column "title""#),
    ] {
        let error = import_items(&site, "article", file, &[]).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(site.get_item("article/a").await, item);
}

#[tokio::test]
async fn wrapped_json_and_json_lines_are_distinguished() {
    let site = TestSite::start().await;
    let wrapped = r#"{"id":"list","title":"My list","items": [ {"id":"a","title":"t"},{"id":"b","title":"t"}]}"#;
    assert_eq!(import_items(&site, "article", wrapped, &[]).await, Ok([2, 0, 0]));
    let lines =
        "{\"id\":\"c\",\"title\":\"t\",\"items\":[{\"id\":1}]}\n{\"id\":\"d\",\"title\":\"t\"}\n";
    assert_eq!(import_items(&site, "popup", lines, &[]).await, Ok([2, 0, 0]));
}

#[tokio::test]
async fn a_status_column_sets_drafts() {
    let site = TestSite::start().await;
    site.put_articles(&["a", "b"]).await;
    site.put_item("article/held", json!({ "title": "t", "draft": true })).await;
    let posts = "ID,title,post_status\na,t,private\nb,t,publish\nheld,t,publish\nnew,t,Draft\n";
    let drafts = async || {
        futures::future::join_all(
            ["a", "b", "held", "new"]
                .map(async |id| site.get_item(&format!("article/{id}")).await["draft"] == true),
        )
        .await
    };
    import_items(&site, "article", posts, &[]).await.unwrap();
    assert_eq!(drafts().await, [true, false, true, true]);
    import_items(&site, "article", posts, &["draft=post_status"]).await.unwrap();
    assert_eq!(drafts().await, [true, false, false, true]);
}

#[tokio::test]
async fn rows_of_another_kind_are_skipped_with_a_note() {
    let site = TestSite::start().await;
    let report = run_import_with(&site, "article", "kind,id,title\npopup,x,t\npopup,y,t\n", |_| {})
        .await
        .unwrap();
    assert!(report.list_notes()[0].to_string().ends_with("names another kind: 2"));
}

#[test]
fn skipped_rows_are_written_to_a_file_with_their_causes() {
    let installation = Installation::embedded();
    let file = "id,views,title\ngood,1,t\nbad,many,=t\nlong,2,one, two\ngood,3,t\n";
    std::fs::write(installation.get_path("all.csv"), file).unwrap();
    let import = ["import", "article", "all.csv"];
    installation.assert_fails(&import, "--skip-bad-rows");
    installation
        .assert_fails(&[&import[..], &["--skip-bad-rows", "./all.csv"]].concat(), "being imported");

    let output = installation.run(&[&import[..], &["--skip-bad-rows", "bad.csv"]].concat());
    assert!(output.contains("Bad rows: 3,") && output.contains("1 added"), "{output}");
    let bad = std::fs::read_to_string(installation.get_path("bad.csv")).unwrap();
    let prefixes = [
        "\u{feff}id,views,title,cause",
        "bad,many,'=t,\"row 3, column",
        "long,2,\"one, two\",",
        "good,3,t,\"row 5",
    ];
    assert!(
        bad.lines().count() == 4
            && bad.lines().zip(prefixes).all(|(line, prefix)| line.starts_with(prefix)),
        "{bad}"
    );

    std::fs::write(installation.get_path("bad.csv"), bad.replace("bad,many", "bad,5")).unwrap();
    assert!(installation.run(&["import", "article", "bad.csv"]).contains("2 added, 1 changed"));
}
