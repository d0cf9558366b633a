//! A spreadsheet imports with the values that it displays, or is refused.

use std::io::{Cursor, Write};

use hotboard::import::items::{Layout, parse_encoding};
use hotboard::reports::export::{self, Format};
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::import::{import_items, run_import_with};
use crate::support::TestSite;
use crate::support::client::assert_refused;

/// A cell with `s="1"` is a date, `s="2"` has five digits, and `s="3"` no decimals.
const STYLES: &str = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs>
    <xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="3"/></cellXfs></styleSheet>"#;

/// A cell is its text, or else its whole XML.
fn build_workbook(rows: &[[&str; 4]], settings: &str) -> Vec<u8> {
    zip_workbook(&format_rows(rows), "", settings)
}

fn format_rows(rows: &[[&str; 4]]) -> String {
    let cell = |text: &str| match text.starts_with('<') {
        true => text.to_owned(),
        false => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    rows.iter().map(|row| format!("<row>{}</row>", row.map(cell).concat())).collect()
}

fn build_sheet(name: &'static str, rows: &[[&str; 4]]) -> (&'static str, String) {
    (name, format!("<sheetData>{}</sheetData>", format_rows(rows)))
}

/// A workbook of these rows and shared strings, which are XML.
pub fn zip_workbook(rows: &str, strings: &str, settings: &str) -> Vec<u8> {
    zip_sheets(&[("Items", format!("<sheetData>{rows}</sheetData>"))], strings, settings)
}

/// Each sheet is its name and its XML.
fn zip_sheets(sheets: &[(&str, String)], strings: &str, settings: &str) -> Vec<u8> {
    let link = |id: &str, kind: &str, target: &str| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#)
    };
    let (mut links, mut names, mut parts) = (String::new(), String::new(), Vec::new());
    for (number, (name, xml)) in (1..).zip(sheets) {
        links += &link(&format!("r{number}"), "worksheet", &format!("worksheets/{number}.xml"));
        names += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        parts
            .push((format!("xl/worksheets/{number}.xml"), format!("<worksheet>{xml}</worksheet>")));
    }
    let others = [
        (
            "_rels/.rels",
            format!(
                "<Relationships>{}</Relationships>",
                link("r", "officeDocument", "xl/workbook.xml")
            ),
        ),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>")),
        ("xl/styles.xml", STYLES.into()),
        ("xl/workbook.xml", format!("<workbook><sheets>{names}</sheets>{settings}</workbook>")),
    ];
    parts.extend(others.map(|(name, xml)| (name.into(), xml)));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

const HEADER: [&str; 4] = ["id", "title", "draft", "notes"];
const CALCULATE: &str = r#"<calcPr fullCalcOnLoad="1"/>"#;

#[tokio::test]
async fn an_error_cell_is_refused_unless_its_column_is_unused() {
    let site = TestSite::start().await;
    let cells = [
        (r#"<c t="e"><f>NA()</f><v>#N/A</v></c>"#, "", "#N/A"),
        (r#"<c t="e"><v>#SOMEDAY!</v></c>"#, "", "#SOMEDAY!"),
        ("#REF!", "", "#REF!"),
        ("<c><f>1=1</f><v/></c>", "", "no saved result"),
        (r#"<c t="str"><f>A1</f></c>"#, "", "no saved result"),
        (r#"<c><f t="shared" si="0"/></c>"#, "", "no saved result"),
        ("<c><f>1=1</f><v>0</v></c>", CALCULATE, "no saved result"),
    ];
    for (cell, settings, cause) in cells {
        let cases = [
            ([HEADER, ["a", "t", cell, ""]], r#"row 2, column "draft""#),
            ([HEADER, ["a", cell, "", ""]], r#"row 2, column "title""#),
            ([HEADER, [cell, "", "", ""]], r#"row 2, column "id""#),
            ([["id", "title", "kind", ""], ["a", "t", cell, ""]], r#"row 2, column "kind""#),
            ([["id", "title", cell, ""], ["a", "t", "yes", ""]], "header number 3"),
        ];
        for (rows, location) in cases {
            let error = import_items(&site, "article", build_workbook(&rows, settings), &[]).await;
            let error = error.unwrap_err();
            assert!(error.contains(location) && error.contains(cause), "{cell}: {error}");
        }
        let unused = build_workbook(&[HEADER, ["b", "t", "yes", cell]], settings);
        import_items(&site, "article", unused, &[]).await.unwrap();
    }
    assert_eq!(site.get("/articles/a").await.status(), 404);
}

#[tokio::test]
async fn a_formula_with_a_saved_result_gives_that_result() {
    let site = TestSite::start().await;
    let rows = [
        HEADER,
        ["empty", "t", r#"<c t="str"><f>""</f><v></v></c>"#, ""],
        ["zero", "t", "<c><f>1-1</f><v>0</v></c>", ""],
        ["true", "t", r#"<c t="b"><f>1=1</f><v>1</v></c>"#, ""],
    ];
    assert_eq!(import_items(&site, "article", build_workbook(&rows, ""), &[]).await, Ok([3, 0, 0]));
    for (id, status) in [("empty", 200), ("zero", 200), ("true", 404)] {
        assert_eq!(site.get(&format!("/articles/{id}")).await.status(), status, "{id}");
    }
}

#[tokio::test]
async fn an_error_value_is_refused_in_csv_and_json() {
    let site = TestSite::start().await;
    for (file, column) in [
        ("id,title,draft\na,t,#N/A\n", "draft"),
        ("id,title,draft\na,t,n/a\n", "draft"),
        ("id,title,published_at\na,t,#N/A\n", "published_at"),
        ("id,title,views\na,t,#DIV/0!\n", "views"),
        ("id,title\na,#VALUE!\n", "title"),
        (r##"[{"id":"a","title":"t","draft":"#N/A"}]"##, "draft"),
        (r#"[{"id":"a","title":"t","draft":[]}]"#, "draft"),
        (r#"[{"id":"a","title":"t","publishedAt":{"$date":"2031-01-01"}}]"#, "publishedAt"),
    ] {
        let error = import_items(&site, "article", file, &[]).await.unwrap_err();
        assert!(error.contains(&format!("column {column:?}")), "{file}: {error}");
    }
}

#[tokio::test]
async fn a_title_like_an_error_value_survives_export() {
    let site = TestSite::start().await;
    site.put_item("article/a", json!({ "title": "#N/A" })).await;
    let mut exported = Vec::new();
    export::export_items(&site.app.site, None, Format::Csv, &mut exported).await.unwrap();
    assert_eq!(import_items(&site, "article", exported, &[]).await, Ok([0, 0, 1]));
}

#[tokio::test]
async fn a_number_cell_imports_as_it_is_displayed() {
    let site = TestSite::start().await;
    let header = ["id", "title", "price", "group"];
    let rows = [
        header,
        [
            r#"<c s="2"><v>123</v></c>"#,
            r#"<c s="1"><v>0.375</v></c>"#,
            r#"<c s="2"><v>1200.0000000000002</v></c>"#,
            "",
        ],
        ["<c><v>123456789012345</v></c>", r#"<c s="3"><v>1282</v></c>"#, "1.282", ""],
    ];
    assert_eq!(
        import_items(&site, "apartment", build_workbook(&rows, ""), &[]).await,
        Ok([2, 0, 0])
    );
    for (id, title, price) in [("00123", "09:00", 1200), ("123456789012345", "1,282", 1282)] {
        let item = site.get_item(&format!("apartment/{id}")).await;
        assert_eq!([&item["title"], &item["price"]], [&json!(title), &json!(price)]);
    }
}

#[tokio::test]
async fn a_number_that_would_lose_digits_is_refused() {
    let site = TestSite::start().await;
    let header = ["id", "title", "price", "group"];
    let cases: [(Vec<u8>, &str); 7] = [
        (
            build_workbook(&[header, ["a", "t", r#"<c s="3"><v>12.125</v></c>"#, ""]], ""),
            r#""price": "12.125" is not a whole"#,
        ),
        (
            r#"[{"id":"a","title":"t","price":12.125}]"#.into(),
            r#""price": "12.125" is not a whole"#,
        ),
        (
            build_workbook(&[header, ["<c><v>1168010000000000000</v></c>", "t", "", ""]], ""),
            r#""id": 1.16801E+18 has lost digits"#,
        ),
        ("id,title\n1.16801E+18,t\n".into(), r#"row 2, column "id": 1.16801E+18 has lost digits"#),
        ("id;title\n8,80102E+12;t\n".into(), "has lost digits"),
        (r#"[{"id":1.16801e18,"title":"t"}]"#.into(), "has lost digits"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".into(), "old .xls"),
    ];
    for (file, cause) in cases {
        let error = import_items(&site, "apartment", file, &[]).await.unwrap_err();
        assert!(error.contains(cause), "expected {cause:?}, got {error:?}");
    }
    let by_api = site
        .request_with_key(reqwest::Method::PUT, "/api/v1/items/apartment/a")
        .json(&json!({ "title": "t", "price": 12.125 }));
    assert_refused(by_api, 400, "whole").await;
}

#[tokio::test]
async fn a_merged_cell_fills_each_of_its_rows() {
    let site = TestSite::start().await;
    let rows = format_rows(&[
        ["id", "title", "group", "draft"],
        ["a", "t", "마포구", "yes"],
        ["b", "t", "<c/>", "<c/>"],
        ["c", "t", "중구", ""],
        ["d", "t", "<c/>", ""],
        ["e", "t", "", ""],
    ]);
    let merges =
        ["C4:C5", "C2:C3", "D2:D3"].map(|cells| format!(r#"<mergeCell ref="{cells}"/>"#)).concat();
    let file = zip_sheets(
        &[("Items", format!("<sheetData>{rows}</sheetData><mergeCells>{merges}</mergeCells>"))],
        "",
        "",
    );
    import_items(&site, "article", file, &[]).await.unwrap();
    for (id, group, is_draft) in
        [("b", json!("마포구"), true), ("d", json!("중구"), false), ("e", json!(null), false)]
    {
        let item = site.get_item(&format!("article/{id}")).await;
        assert_eq!([&item["group"], &item["draft"]], [&group, &json!(is_draft)], "{id}");
    }
}

#[tokio::test]
async fn escaped_quotes_zeros_and_urls_are_parsed() {
    let site = TestSite::start().await;
    let filler: String = (0..30_000)
        .map(|id| format!("{id},\"Rows that fill the first megabyte, {id}\"\n"))
        .collect();
    let late = format!("id,title\n{filler}x,\"Late \\\"one\\\", escaped\"\n");
    let cases = [
        ("id,title\nx,\"The \\\"big\\\" day\"\n", "x", "title", "The \"big\" day"),
        ("id,title\nx,\"C:\\dir\\\"\ny,\"a \"\"b\"\"\" \n", "x", "title", "C:\\dir\\"),
        (&late, "x", "title", "Late \"one\", escaped"),
        ("\"Notice\" for all\nid,title\n=\"00123\",\"=\"\"007\"\"\"\n", "00123", "title", "007"),
        ("id,title\n'1E+18,t\n", "1E+18", "title", "t"),
        (
            "id,title,url\nx,t,https://a.example/the-\u{93}big\n",
            "x",
            "url",
            "https://a.example/the-%C2%93big",
        ),
        ("id,title,url\nx,t,www.a.example/b\n", "x", "url", "https://www.a.example/b"),
    ];
    for (file, id, field, expected) in cases {
        import_items(&site, "article", file, &[]).await.unwrap();
        assert_eq!(site.get_item(&format!("article/{id}")).await[field], expected);
    }
}

#[tokio::test]
async fn malformed_quotes_and_urls_are_refused() {
    let site = TestSite::start().await;
    for (file, cause) in [
        ("id,title\r\na,t\r\nb,\"Big\" day\r\nc,t\r\n", "row 3 has text after"),
        ("id,title,url\na,t,javascript:1\n", "is not a URL"),
        ("id,title,url\na,t,\"https://a.example/\nhttps://b.example/\"\n", "is not a URL"),
        ("id,title\na,\"The \\\"big\\\" day\"\nb,\"C:\\temp\"\n", "Row 3 has a single backslash"),
    ] {
        let error = import_items(&site, "article", file, &[]).await.unwrap_err();
        assert!(error.contains(cause) && !error.contains("row 4"), "{error}");
    }
}

#[tokio::test]
async fn the_header_row_is_found_below_a_preamble() {
    let site = TestSite::start().await;
    let get_import_error =
        async |file: Vec<u8>| import_items(&site, "article", file, &[]).await.unwrap_err();
    for file in [
        "코드,이름,구,\n1,가,마포,\n2,나,마포,확인 필요\n3,다,중구,\n",
        "목록,2027,,,\n코드,이름,구,비고,끝\n1,가,,,\n2,나,,,\n3,다,,,\n",
        "단지 목록\n기준일,2027\n코드,이름,구\n1,가,마포\n2,나,마포\n",
    ] {
        assert!(
            get_import_error(file.into()).await.contains(r#"are "코드", "이름", "구""#),
            "{file}"
        );
    }
}

#[tokio::test]
async fn a_cover_sheet_is_skipped() {
    let site = TestSite::start().await;
    let get_import_error =
        async |file: Vec<u8>| import_items(&site, "article", file, &[]).await.unwrap_err();
    let covered = [
        build_sheet("표지", &[["작성", "편집팀", "", ""]]),
        build_sheet("목록", &[["코드", "이름", "", ""], ["1", "가", "", ""]]),
    ];
    assert!(get_import_error(zip_sheets(&covered, "", "")).await.contains(r#"are "코드", "이름""#));
}

#[tokio::test]
async fn the_sheet_and_header_row_can_be_chosen() {
    let site = TestSite::start().await;
    let twice = ["Old", "New"].map(|name| {
        build_sheet(name, &[HEADER, [name, "t", "", ""], HEADER, ["below", "t", "", ""]])
    });
    let file = zip_sheets(&twice, "", "");
    assert!(import_items(&site, "article", &file, &[]).await.unwrap_err().contains("--sheet"));
    let layout = |sheet: &str, row| Layout {
        sheet: Some(sheet.into()),
        header_row: Some(row),
        encoding: None,
    };
    let import_with = async |layout| {
        run_import_with(&site, "article", &file, |import| import.layout = layout).await
    };
    assert!(import_with(layout("Other", 1)).await.unwrap_err().contains(r#""Old", "New""#));
    assert!(
        import_with(layout("New", 9)).await.unwrap_err().contains("Row 9 cannot be the header")
    );
    let report = import_with(layout("new", 3)).await.unwrap();
    assert_eq!((report.added, report.layout), (1, layout("New", 3)));
}

#[tokio::test]
async fn euc_kr_is_guessed_in_seoul_and_selectable_elsewhere() {
    let file =
        encoding_rs::EUC_KR.encode("id,title,group\na,Brand Pop-up,서울\nb,Other Pop-up,서울\n").0;
    for (zone, encoding) in [("Asia/Seoul", None), ("UTC", parse_encoding("CP949").ok())] {
        let site = TestSite::start_in_zone(zone, "2027-03-10T00:00:00Z").await;
        let report =
            run_import_with(&site, "popup", &file, |import| import.layout.encoding = encoding)
                .await
                .unwrap();
        assert_eq!(site.get_item("popup/a").await["group"], "서울");
        assert!(report.layout.list_notes()[0].to_string().contains("EUC-KR"));
    }
}
