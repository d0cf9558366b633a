//! The OpenAPI schema of an item.

use serde_json::json;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::base::domain::Kind;
use crate::catalog::schema::{Field, ValueType};

/// Represents an item in the OpenAPI document. Its schema is generated from [`Field`].
pub struct ItemJson;

impl ToSchema for ItemJson {
    fn name() -> std::borrow::Cow<'static, str> {
        "Item".into()
    }
}

impl PartialSchema for ItemJson {
    fn schema() -> RefOr<Schema> {
        let mut properties = json!({ "kind": Kind::schema() });
        for field in Field::COMMON {
            let text =
                if field.is_required() { json!("string") } else { json!(["string", "null"]) };
            let mut schema = match field.value_type() {
                ValueType::Line(max_length) | ValueType::Multiline(max_length) => {
                    json!({ "type": text, "maxLength": max_length })
                }
                ValueType::List(max_items, max_length) => {
                    let text = json!({ "type": "string", "maxLength": max_length });
                    json!({ "type": "array", "items": text, "maxItems": max_items })
                }
                ValueType::Count => json!({ "type": ["integer", "null"], "minimum": 0 }),
                ValueType::Bool => json!({ "type": "boolean" }),

                ValueType::Time => json!({ "type": text, "format": "date-time" }),
                _ => json!({ "type": text }),
            };
            schema["description"] = describe_field(field).into();
            properties[field.name()] = schema;
        }
        let description = "A kind's own fields, which `/api/v1/kinds` lists, are further keys.";
        let object =
            json!({ "type": "object", "description": description, "properties": properties });
        serde_json::from_value(object).expect("the schema is valid")
    }
}

fn describe_field(field: Field) -> &'static str {
    match field {
        Field::Id => "Your own id for it. If the address has one too, they must agree.",
        Field::Title => "Plain text. Only a `PATCH` may leave it out.",
        Field::Summary => "Plain text.",
        Field::Group => "A section or district. Groups nest with ` > `, as in `Seoul > Mapo`.",
        Field::Body => "Markdown.",
        Field::Image => "A web address.",
        Field::Url => "For an item whose page is on another site.",
        Field::PublishedAt => "Until then, readers cannot see the item.",
        Field::Draft => "Readers cannot see the item.",
        Field::Hidden => "Counted, but kept off the boards.",
        Field::Views => "A starting total, to which counted views are added.",
        Field::Tags => "Boards and lists can be filtered by each.",
        Field::Aliases => "Other ids and addresses by which visits find the item.",
        Field::Own(..) => "",
    }
}
