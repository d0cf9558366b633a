//! Input that is deeply nested, or that expands to far more than its size.

use serde_json::json;

use crate::import::import_items;
use crate::sheets::zip_workbook;
use crate::support::TestSite;

/// A workbook of a few kilobytes, in which `cells` cells of each row share one 400 KB string.
pub fn build_repetitive_workbook(rows: usize, cells: usize) -> Vec<u8> {
    let shared = |number| format!(r#"<c t="s"><v>{number}</v></c>"#);
    let header = format!("<row>{}{}</row>", shared(0), shared(1));
    let row = |id| format!("<row><c><v>{id}</v></c>{}{}</row>", shared(1), shared(2).repeat(cells));
    let strings =
        ["id", "title", &"a".repeat(400_000)].map(|text| format!("<si><t>{text}</t></si>"));
    zip_workbook(&(header + &(0..rows).map(row).collect::<String>()), &strings.concat(), "")
}

#[tokio::test]
async fn a_deeply_nested_body_shows_its_text() {
    let site = TestSite::start().await;
    let bodies = [">".repeat(100_000), "- ".repeat(100_000), "1. > ".repeat(50_000)]
        .map(|start| format!("{start} the heart"));
    let emphasis = format!("{0}the heart{0}", "*".repeat(100_000));
    for body in bodies.into_iter().chain([emphasis]) {
        site.put_item("article/deep", json!({ "title": "t", "body": body })).await;
        site.process_visits().await;
        let page = site.get_text("/articles/deep").await;
        assert!(page.contains("the heart") && page.len() < 50_000, "{body:.10}");
    }
}

#[tokio::test]
async fn a_long_page_is_complete_with_its_placeholders_filled() {
    let site = TestSite::start().await;
    site.put_item(
        "article/long",
        json!({ "title": "t", "views": 4321, "body": "word & ".repeat(60_000) }),
    )
    .await;
    site.process_visits().await;
    let page = site.get_text("/articles/long").await;
    assert_eq!(page.matches("word &amp;").count(), 60_000);
    assert!(page.contains(">4,321<") && page.contains("</html>"));
}

#[tokio::test]
async fn deeply_nested_html_imports_as_text() {
    let site = TestSite::start().await;
    let attributes: String = (0..100_000).map(|number| format!(" a{number}")).collect();
    let starts = ["<div>".repeat(100_000), "<b><a>".repeat(100_000), format!("<p{attributes}>")];
    for start in starts {
        let html = format!(
            "{start}Tea &amp; <i>toast</i><script>if (a<b) c()</script><style>p{{}}</style>"
        );
        let file = json!([{ "id": "a", "title": { "rendered": html } }]).to_string();
        import_items(&site, "article", file, &["title=title.rendered"]).await.unwrap();
        assert_eq!(site.get_item("article/a").await["title"], "Tea & toast");
    }
}

#[tokio::test]
async fn a_file_that_exceeds_a_limit_is_refused() {
    let site = TestSite::start().await;
    let long_string = format!("<si><t>{}</t></si>", "a".repeat(45 << 20));
    let named_columns: String = (0..1001).map(|column| format!(",c{column}")).collect();
    let cases = [
        (build_repetitive_workbook(1, 16_000), "Row 2 is longer than 16 MB"),
        (build_repetitive_workbook(16_000, 1), "unpacks to over"),
        (zip_workbook("", &long_string, ""), "unpacks to over"),
        (format!("id,title{}\na,t\n", ",".repeat(20_000)).into(), "more than 1,000 columns"),
        (format!("id,title{named_columns}\na,t\n").into(), "more than 1,000 columns"),
        (format!(r#"[{{"id":"a","title":{}"#, "[".repeat(100_000)).into(), "recursion limit"),
    ];
    for (file, cause) in cases {
        let error = import_items(&site, "article", file, &[]).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(
        import_items(&site, "article", build_repetitive_workbook(20, 1), &[]).await,
        Ok([20, 0, 0])
    );
}
