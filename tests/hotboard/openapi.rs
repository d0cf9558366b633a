//! The OpenAPI document, against what the API does.

use hotboard::base::domain::{Outcome, Window};
use hotboard::catalog::schema::FieldType;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::support::TestSite;

fn find_enums(schema: &Value) -> Vec<&Value> {
    match schema {
        Value::Object(object) => {
            object.get("enum").into_iter().chain(object.values().flat_map(find_enums)).collect()
        }
        Value::Array(list) => list.iter().flat_map(find_enums).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn every_enum_in_the_document_matches_the_api() {
    let document = TestSite::start().await.get_json("/api/openapi.json").await;
    // utoipa writes an inlined enum with a description as `allOf` a string and an object.
    assert!(!document.to_string().contains("allOf"));
    let (actual, known) = (
        find_enums(&document),
        [
            json!(["hour", "day"]),
            json!(FieldType::VARIANTS),
            json!(Window::VARIANTS),
            json!(Outcome::VARIANTS),
        ],
    );
    assert!(actual.iter().all(|values| known.contains(values)), "{actual:?}");
    assert!(known.iter().all(|values| actual.contains(&values)), "{actual:?}");
}
