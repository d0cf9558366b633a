//! An owner's own kinds and fields.

use hotboard::base::clock::HOUR;
use hotboard::catalog::editing::kinds::MAX_FIELDS;
use hotboard::reports::export;
use reqwest::Method;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use crate::import::import_items;
use crate::support::client::assert_refused;
use crate::support::editor::Editor;
use crate::support::process::Installation;
use crate::support::{TestSite, to_rows};

const FIELDS: [&str; 5] =
    ["minutes:number:min", "cuisine:facet", "source:link", "tested_on:date", "token:text"];

#[tokio::test]
async fn a_custom_kind_works_like_a_preset_on_every_instance() {
    let site = TestSite::start().await;
    let other = site.start_another(|_| {}).await;
    assert_eq!(other.get("/recipes").await.status(), 404);
    site.define_kind("recipe", &FIELDS).await;
    let fields = json!({
        "title": "Stew", "minutes": 1.282, "cuisine": "한식", "source": "https://example.com/stew",
        "tested_on": "2027-01-02", "token": "x", "tags": ["warm", "salt, fine"],
    });
    let stored = other.put_item("recipe/stew", fields.clone()).await;
    fields.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(&stored[name], value));

    other.add_views("recipe/stew", 2).await;
    assert_eq!(site.get_processed_board("day&kind=recipe").await, to_rows([("stew", 2)]));
    for (path, text) in [
        ("/recipes", "1.282 min"),
        ("/recipes/stew", "2 Jan 2027"),
        ("/", ">Recipes<"),
        ("/popular", "/recipes/stew"),
    ] {
        assert!(site.get_text(path).await.contains(text), "{path} lacks {text}");
    }

    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page("/editor/edit?kind=recipe&id=stew").await.get_form("Save");
    assert_eq!(editor.submit_form(&form.clone().with("minutes", "2.282")).await.status, 422);
    assert_eq!(editor.submit_form(&form.with("title", "Soup")).await.status, 303);
    let mut expected = stored;
    expected["title"] = json!("Soup");
    assert_eq!(site.get_item("recipe/stew").await, expected);

    for format in export::Format::iter() {
        let mut file = Vec::new();
        export::export_items(&site.app.site, None, format, &mut file).await.unwrap();
        assert_eq!(import_items(&site, "recipe", file, &[]).await, Ok([0, 0, 1]), "{format}");
    }
}

#[tokio::test]
async fn a_put_keeps_omitted_tags_and_custom_fields() {
    let site = TestSite::start().await;
    site.define_kind("article", &["words:number"]).await;
    site.put_item(
        "article/a",
        json!({ "title": "t", "author": "Ann", "tags": "a, b", "words": 700 }),
    )
    .await;
    let get_optional_fields = |item: Value| json!([item["author"], item["tags"], item["words"]]);
    assert_eq!(
        get_optional_fields(site.put_item("article/a", json!({ "title": "u" })).await),
        json!([null, ["a", "b"], 700])
    );
    let cleared =
        site.put_item("article/a", json!({ "title": "u", "tags": [], "words": null })).await;
    assert_eq!(get_optional_fields(cleared), json!([null, [], null]));
}

#[tokio::test]
async fn a_decimal_separator_is_inferred_from_its_column() {
    let site = TestSite::start().await;
    site.define_kind("apartment", &["area:number:m²", "price:number:KRW"]).await;
    for (other, expected) in
        [("84.5", Some(1.282)), ("84,5", Some(1282.0)), ("1.000.000", Some(1282.0)), ("7", None)]
    {
        let file = format!("id;title;area;price\na;t;1.282;1.282\nb;t;{other};1\n");
        match (import_items(&site, "apartment", file, &[]).await, expected) {
            (Err(cause), None) => assert!(
                cause.contains("row 2, column \"area\"") && cause.contains("1282 or 1.2820"),
                "{cause}"
            ),
            (result, _) => {
                result.unwrap();
                let item = site.get_item("apartment/a").await;
                assert_eq!(
                    (item["area"].as_f64(), &item["price"]),
                    (expected, &json!(1282)),
                    "beside {other}"
                );
            }
        }
    }
    import_items(&site, "apartment", r#"[{"id": "a", "title": "t", "area": 1.282}]"#, &[])
        .await
        .unwrap();
    site.process_visits().await;
    let page = site.get_text("/apartments/a").await;
    assert!(page.contains("1.282 m²") && page.contains("1,282 KRW"), "{page}");
}

#[tokio::test]
async fn only_a_kind_with_public_items_is_in_the_menu() {
    let site = TestSite::start().await;
    let menu = async || {
        let page =
            crate::support::editor::Page { status: 200, html: site.get_text("/popular").await };
        page.select_texts("header nav a")[1..].join(" ")
    };
    site.put_item("popup/p", json!({ "title": "t", "published_at": "2027-03-10T13:00:00Z" })).await;
    site.put_item("apartment/d", json!({ "title": "t", "draft": true })).await;
    site.put_articles(&["a", "b"]).await;
    assert_eq!(menu().await, "Articles");
    site.advance_clock(HOUR).await;
    site.delete_item("article/a").await;
    assert_eq!(menu().await, "Articles Pop-ups");
    site.delete_item("article/b").await;
    site.put_item("popup/p", json!({ "title": "t", "draft": true })).await;
    assert_eq!(menu().await, "");
}

/// The recipe `stew` has three views, and the article `a` has one.
async fn start_site_with_recipe() -> TestSite {
    let site = TestSite::start().await;
    site.define_kind("recipe", &FIELDS).await;
    site.put_item("recipe/stew", json!({ "title": "Stew", "minutes": 5 })).await;
    site.put_articles(&["a"]).await;
    site.add_views("recipe/stew", 3).await;
    site.add_views("a", 1).await;
    site.process_visits().await;
    site
}

#[tokio::test]
async fn removing_a_field_with_data_needs_confirmation() {
    let site = start_site_with_recipe().await;
    let removal =
        |query: &str| site.request_with_key(Method::DELETE, &format!("/api/v1/kinds/{query}"));
    for (query, status, cause) in [
        ("recipe", 409, "1 items"),
        ("recipe?field=minutes", 409, "confirm"),
        ("recipe?field=&confirm=true", 400, "field is missing"),
        ("recipe?field=title&confirm=true", 400, "cannot be removed"),
        ("article?confirm=true", 400, "cannot be removed"),
        ("article?field=author&confirm=true", 400, "cannot be removed"),
    ] {
        assert_refused(removal(query), status, cause).await;
    }
    for query in ["recipe?field=cuisine", "recipe?field=minutes&confirm=true"] {
        assert_eq!(removal(query).send().await.unwrap().status(), 204);
    }
    site.define_kind("recipe", &["minutes:date"]).await;
    assert_eq!(site.get_item("recipe/stew").await["minutes"], Value::Null);
}

#[tokio::test]
async fn removing_a_kind_with_items_needs_confirmation() {
    let site = start_site_with_recipe().await;
    let editor = Editor::new(&site, "first").await;
    let confirmation = editor
        .submit_form(&editor.get_page("/editor/kinds").await.get_form("Remove this kind"))
        .await;
    assert_eq!(
        (confirmation.status, site.get("/recipes/stew").await.status().as_u16()),
        (409, 200)
    );
    assert_eq!(
        editor.submit_form(&confirmation.get_form("Remove it, data and all")).await.status,
        303
    );
    assert_eq!(site.get("/recipes").await.status(), 404);
    site.define_kind("recipe", &[]).await;
    assert_eq!(site.get_processed_board("all").await, to_rows([("a", 1)]));
    site.assert_audit_agrees().await;
}

#[tokio::test]
async fn an_invalid_schema_is_refused_and_changes_nothing() {
    let site = TestSite::start().await;
    let kinds = async || {
        site.request_with_key(Method::GET, "/api/v1/kinds")
            .send()
            .await
            .unwrap()
            .json::<Value>()
            .await
            .unwrap()
    };
    let before = kinds().await;
    let field = |name: &str, r#type: &str| json!({ "fields": [{ "name": "fine", "type": "text" }, { "name": name, "type": r#type }] });
    let many: Vec<_> =
        (0..51).map(|index| json!({ "name": format!("f{index}"), "type": "text" })).collect();
    for (name, body, status, cause) in [
        ("views", json!({}), 400, "taken"),
        ("editor", json!({}), 400, "taken"),
        ("image", json!({}), 409, "/images"),
        ("Recipe", json!({}), 400, "not a name"),
        ("recipe", json!({ "path": "/articles" }), 409, "/articles"),
        ("recipe", json!({ "path": "/a/b" }), 400, "path"),
        ("recipe", json!({ "label": "a\nb" }), 400, "label"),
        ("recipe", json!({ "colour": "red" }), 400, "colour"),
        ("recipe", json!({ "fields": many }), 409, "at most 50"),
        ("recipe", field("title", "text"), 400, "title"),
        ("recipe", field("publishedat", "text"), 400, "publishedat"),
        ("recipe", field("size", "colour"), 400, "fields[1].type"),
        ("article", field("author", "number"), 409, "another type"),
    ] {
        assert_refused(
            site.request_with_key(Method::PUT, &format!("/api/v1/kinds/{name}")).json(&body),
            status,
            cause,
        )
        .await;
    }
    let sent_back =
        site.request_with_key(Method::PUT, "/api/v1/kinds/apartment").json(&before["kinds"][1]);
    assert_eq!(sent_back.send().await.unwrap().status(), 200);
    assert_eq!(kinds().await, before);
}

#[tokio::test]
async fn a_kind_with_the_maximum_of_fields_can_be_edited() {
    let site = TestSite::start().await;
    let fields: Vec<_> = (0..MAX_FIELDS).map(|index| format!("f{index}:text")).collect();
    site.define_kind("form", &fields.iter().map(String::as_str).collect::<Vec<_>>()).await;
    site.put_item("form/a", json!({ "title": "t" })).await;
    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page("/editor/edit?kind=form&id=a").await.get_form("Save");
    assert_eq!(editor.submit_form(&form.with("f49", "last")).await.status, 303);
    assert_eq!(site.get_item("form/a").await["f49"], "last");
}

#[tokio::test]
async fn tags_import_from_json_arrays_and_objects() {
    let site = TestSite::start().await;
    for (title, tags, expected) in [
        (json!("t"), json!(["a, b", 2027]), json!(["a, b", "2027"])),
        (json!("t"), json!([{ "id": 1, "name": "c" }]), json!(["c"])),
        (json!({ "rendered": "t" }), json!([12, 34]), json!(["c"])),
    ] {
        let column = if title.is_object() { "title=title.rendered" } else { "title=title" };
        let file = json!([{ "id": "a", "title": title, "tags": tags }]).to_string();
        import_items(&site, "article", file, &[column]).await.unwrap();
        assert_eq!(site.get_item("article/a").await["tags"], expected);
    }
}

/// Sends `field` for the kind `recipe`, and returns the label and unit of its first field.
async fn put_field(site: &TestSite, field: Value) -> Value {
    let request = site.request_with_key(Method::PUT, "/api/v1/kinds/recipe");
    let response = request.json(&json!({ "fields": [field] })).send().await.unwrap();
    let schema: Value = response.json().await.unwrap();
    json!([schema["fields"][0]["label"], schema["fields"][0]["unit"]])
}

#[tokio::test]
async fn adding_an_existing_field_keeps_its_label_and_unit() {
    let site = TestSite::start().await;
    let field = json!({ "name": "minutes", "type": "number", "label": "Time", "unit": "min" });
    put_field(&site, field).await;
    let editor = Editor::new(&site, "first").await;
    let form = editor.get_page("/editor/kinds").await.get_form("Add the field");
    let page = editor.submit_form(&form.with("field", "Minutes").with("type", "number")).await;

    let bare_field = json!({ "name": "minutes", "type": "number", "unit": null });
    assert_eq!(put_field(&site, bare_field.clone()).await, json!(["Time", "min"]));
    assert!(
        page.status == 409 && page.select_texts("main [role=alert]")[0].contains("exists already")
    );

    editor.submit_form(&page.get_form("Save").with("label", "")).await;
    assert_eq!(put_field(&site, bare_field).await, json!([null, "min"]), "its own form clears it");
}

#[test]
fn the_command_keeps_the_unit_of_an_existing_field() {
    let installation = Installation::embedded();
    for field in ["minutes:number:min", "minutes:number", "minutes:number:"] {
        let output = installation.run(&["kind", "add", "recipe", "--field", field]);
        assert!(output.contains("minutes:number:min"), "{field}: {output}");
    }
}
