use hotboard::import::items::{Import, Report};
use hotboard::reports::export::{self, Format};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::support::{TestSite, to_rows, wait_for_refresh, wait_until};

/// `configure` sets the options that differ from a default import.
pub async fn run_import_with(
    site: &TestSite,
    kind: &str,
    content: impl AsRef<[u8]>,
    configure: impl FnOnce(&mut Import),
) -> Result<Report, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let mut import = Import {
        kind: kind.parse().unwrap(),
        file: file.path().into(),
        name: "file".into(),
        layout: Default::default(),
        columns: Vec::new(),
        skips_bad_rows: false,
        is_dry_run: false,
        is_by_editor: false,
    };
    configure(&mut import);
    let report =
        import.run(&site.app.site, "test", |_| {}).await.map_err(|error| error.to_string());
    wait_for_refresh(&site.app.site).await;
    report
}

/// Returns the numbers of added, changed and unchanged items.
pub async fn import_items(
    site: &TestSite,
    kind: &str,
    content: impl AsRef<[u8]>,
    columns: &[&str],
) -> Result<[i64; 3], String> {
    let columns = columns.iter().map(|choice| choice.parse().unwrap()).collect();
    run_import_with(site, kind, content, |import| import.columns = columns)
        .await
        .map(|report| [report.added, report.changed, report.unchanged])
}

async fn export_items(site: &TestSite, format: Format) -> Vec<u8> {
    let mut out = Vec::new();
    export::export_items(&site.app.site, None, format, &mut out).await.unwrap();
    out
}

async fn export_as_json(site: &TestSite) -> Value {
    serde_json::from_slice(&export_items(site, Format::Json).await).unwrap()
}

const CLEAN_CSV: &str = "id,title,group,households,completed_on\n007,\"똠방 마을; 1, 2단지\",강남구,1282,2003-12-26\nb,햇살 아파트,마포구,,2011-01-02\n";

#[tokio::test]
async fn common_file_formats_give_the_same_items() {
    let site = TestSite::start().await;
    assert_eq!(import_items(&site, "apartment", CLEAN_CSV, &[]).await, Ok([2, 0, 0]));
    let first = &export_as_json(&site).await[0];
    assert_eq!(
        [&first["id"], &first["households"], &first["completed_on"]],
        [&json!("007"), &json!(1282), &json!("2003-12-26")]
    );

    let objects = [
        json!({ "id": "007", "title": "똠방 마을; 1, 2단지", "group": "강남구", "households": 1282, "completed_on": "2003-12-26" }),
        json!({ "Title": "ignored", "id": "b", "title": "햇살 아파트", "households": null, "notes": ["x"] }),
    ];
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let tabbed = "id\ttitle\r\n007\t똠방 마을; 1, 2단지\r\nb\t햇살 아파트";
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("BOM and CRLF", format!("\u{feff}{}", CLEAN_CSV.replace('\n', "\r\n")).into()),
        ("CP949", encoding_rs::EUC_KR.encode(CLEAN_CSV).0.into()),
        ("UTF-16LE", utf16(tabbed, u16::to_le_bytes)),
        ("UTF-16BE", utf16(tabbed, u16::to_be_bytes)),
        ("title rows", format!("[Notice] flats, all of them\n\n,,\n{CLEAN_CSV},,,,\n\n").into()),
        ("two files joined", CLEAN_CSV.repeat(2).into()),
        ("semicolons", "sep=;\n ID ;Title;Households;Completed On\n007;\"똠방 마을; 1, 2단지\";1.282;26.12.2003\n b ;햇살 아파트;-;02.01.2011\n".into()),
        ("Korean dates", CLEAN_CSV.replace("1282", "\"1,282\"").replace("2003-12-26", "2003년 12월 26일").replace("2011-01-02", "2011. 1. 2.").into()),
        ("American dates", CLEAN_CSV.replace("2003-12-26", "12/26/2003").replace("2011-01-02", "1/2/11").into()),
        ("JSON", json!(objects).to_string().into()),
        ("wrapped JSON", json!({ "count": 2, "data": objects, "next": null }).to_string().into()),
        ("JSON Lines", format!("{}\n\n{}\n", objects[0], objects[1]).into()),
        ("xlsx", include_bytes!("files/apartments.xlsx").into()),
    ];
    for (name, content) in variants {
        assert_eq!(import_items(&site, "apartment", content, &[]).await, Ok([0, 0, 2]), "{name}");
    }
    let korean = CLEAN_CSV.replace("id,title", "단지코드,단지명");
    assert_eq!(
        import_items(&site, "apartment", korean, &["id=단지코드", "title=단지명"]).await,
        Ok([0, 0, 2])
    );
}

#[tokio::test]
async fn an_invalid_file_is_refused_with_row_column_and_cause() {
    let site = TestSite::start().await;
    let cases: [(&[u8], &str); 15] = [
        (
            b"code,name\n1,x\n",
            "no column \"id\" for the field id. The headers found are \"code\", \"name\"",
        ),
        (
            b"id,title,Views\n1,x,5\n\n2,y,many\n",
            "row 4, column \"Views\": \"many\" is not a whole number",
        ),
        (b"id,title\r\n1,\"two\r\nlines\"\r\n2,\r\n", "row 3, column \"title\": is required"),
        (
            b"id,title,published_at\n1,x,01/02/2026\n",
            "row 2, column \"published_at\": \"01/02/2026\" could be day/month or month/day",
        ),
        (
            b"id,title,published_at\n1,x,01/02/2026\n2,y,13/02/2026\n3,z,02/13/2026\n",
            "could be day/month",
        ),
        (b"id,title,published_at\n1,x,26/11/03\n2,y,26/12/25\n", "or year first"),
        // Korean in UTF-8, with the last letter cut short.
        (
            b"id,title\n1,\xea\xb0\x95\xeb\x82\xa8\n2,\xea\xb5\xac\xea\xb0\n",
            "row 3 has a different text encoding",
        ),
        (br#"{"popups":[{"id":1,"title":"x"}]}"#, "no column \"id\""),
        (b"id,title\n1,x\n1,y\n", "row 3: the id \"1\" is also in row 2"),
        (b"id,title\n1,\"open\n2,y\n", "row 2 opens a quote"),
        (b"id,title\n1,one, two\n", "row 2 has more cells"),
        (b"id,title,title\n1,x,y\n", "two columns"),
        (b"[{\"id\":1,\"title\":\"x\"},{\"id\":2", "the JSON is not valid"),
        (b"PK\x03\x04 not a workbook", "not a readable workbook"),
        (b"", "no rows"),
    ];
    for (content, cause) in cases {
        let error = import_items(&site, "article", content, &[]).await.unwrap_err();
        assert!(error.contains(cause), "expected {cause:?}, got {error:?}");
    }
    assert!(
        import_items(&site, "article", "id,title\n1,x\n", &["group=Section"])
            .await
            .unwrap_err()
            .contains("no column \"Section\"")
    );
    assert_eq!(export_as_json(&site).await, json!([]));
}

#[tokio::test]
async fn a_repeated_import_keeps_views_and_omitted_fields() {
    let site = TestSite::start().await;
    let full = "id,title,summary,views\na,First,Kept,100\n";
    assert_eq!(
        run_import_with(&site, "article", full, |import| import.is_dry_run = true)
            .await
            .unwrap()
            .added,
        1
    );
    assert_eq!(export_as_json(&site).await, json!([]), "a dry run changes nothing");

    assert_eq!(import_items(&site, "article", full, &[]).await, Ok([1, 0, 0]));
    site.add_views("a", 2).await;
    assert_eq!(import_items(&site, "article", full, &[]).await, Ok([0, 0, 1]));
    assert_eq!(
        import_items(&site, "article", "id,title\na,Second\nb,New\n", &[]).await,
        Ok([1, 1, 0])
    );
    assert_eq!(export_as_json(&site).await[0]["summary"], "Kept");
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 102)]));
}

#[tokio::test]
async fn an_import_does_not_scan_the_items_for_each_row() {
    const ROWS: i64 = 3000;
    let site = TestSite::start().await;
    let postgres = &site.app.site.postgres.admin;
    let rows: String = (0..ROWS).map(|id| format!("{id},t\n")).collect();
    let file = format!("id,title\n{rows}");
    // The statistics describe an empty table, and then one without this kind.
    for kind in ["article", "popup"] {
        sqlx::raw_sql("ANALYZE items").execute(postgres).await.unwrap();
        assert_eq!(import_items(&site, kind, &file, &[]).await, Ok([ROWS, 0, 0]));
        assert_eq!(import_items(&site, kind, &file, &[]).await, Ok([0, 0, ROWS]));
    }
    let table_stats =
        "SELECT n_tup_ins, seq_scan FROM pg_stat_user_tables WHERE relid = 'items'::regclass";
    let table_stats =
        async || -> (i64, i64) { sqlx::query_as(table_stats).fetch_one(postgres).await.unwrap() };
    wait_until("Postgres has statistics of the imports", async || {
        table_stats().await.0 == 2 * ROWS
    })
    .await;
    let (_, scans) = table_stats().await;
    assert!(scans < ROWS / 2, "the table was scanned {scans} times");
}

#[tokio::test]
async fn exported_items_are_escaped_and_import_unchanged() {
    let site = TestSite::start_in_zone("America/Toronto", "2027-11-08T00:00:00Z").await;
    site.put_item("article/=cmd", json!({ "title": "=1+1", "summary": "'=quoted", "body": "- a\n- \"b\"", "views": 3, "published_at": "2027-11-07T06:30:00Z" })).await;
    site.put_item(
        "popup/p",
        json!({ "title": "@성수", "closes_on": "2027-12-01", "hidden": true }),
    )
    .await;
    let csv = String::from_utf8(export_items(&site, Format::Csv).await).unwrap();
    assert!(
        csv.starts_with('\u{feff}') && csv.contains("'=cmd,'=1+1,") && csv.contains("'@성수"),
        "{csv}"
    );

    for format in Format::iter() {
        let (file, copy) = (
            export_items(&site, format).await,
            TestSite::start_in_zone("America/Toronto", "2027-11-08T00:00:00Z").await,
        );
        for kind in ["article", "popup"] {
            assert_eq!(import_items(&site, kind, &file, &[]).await, Ok([0, 0, 1]), "{format}");
            assert_eq!(import_items(&copy, kind, &file, &[]).await, Ok([1, 0, 0]), "{format}");
        }
        assert_eq!(export_as_json(&copy).await, export_as_json(&site).await, "{format}");
    }
}

#[tokio::test]
async fn ambiguous_files_are_parsed_as_intended() {
    let site = TestSite::start_in_zone("Asia/Seoul", "2027-03-10T00:00:00Z").await;
    let closing = |day: &str| format!("id,title,closes_on\nx,t,{day}\n");
    let cases = [
        ("id\ttitle\nx\t\"집값\" 전망\ny\t\"Open\n".into(), "title", "\"집값\" 전망"),
        ("id\ttitle\nx\t\"A \"\"quoted\"\" one\"\n".into(), "title", "A \"quoted\" one"),
        ("id\ttitle\tbody\nx\tt\t\"Two\nlines\"\n".into(), "body", "Two\nlines"),
        (
            r#"{"articles":[{"id":"x","title":"no"}],"popups":[{"id":"x","title":"yes"}]}"#.into(),
            "title",
            "yes",
        ),
        (r#"{"data":[],"id":"x","title":"first"} {"id":"y","title":"t"}"#.into(), "title", "first"),
        (
            r#"[{"id":"x","title":"t","summary":{"rendered":"<p>Tea &amp; more&hellip;</p>"}}]"#
                .into(),
            "summary",
            "Tea & more…",
        ),
        (closing("26.11.03") + "y,t,98.12.25\n", "closes_on", "2026-11-03"),
        (closing("26/11/03") + "y,t,3/12/03\nz,t,25/12/99\n", "closes_on", "2003-11-26"),
        (closing("2026-11-02T15:00:00.000Z"), "closes_on", "2026-11-03"),
        (closing("2026-11-04T00:00:00+14:00"), "closes_on", "2026-11-04"),
    ];
    for (content, field, expected) in cases {
        let columns = content.contains("rendered").then_some("summary=summary.rendered");
        import_items(&site, "popup", &content, columns.as_slice()).await.unwrap();
        assert_eq!(export_as_json(&site).await[0][field], expected, "{content}");
    }
}
