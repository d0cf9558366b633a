//! The values of a kind's custom fields, formatted for readers.

use leptos::either::Either;
use leptos::prelude::*;

use super::filter::build_list_url;
use crate::base::domain::Kind;
use crate::catalog::item::Item;
use crate::catalog::schema::{FieldType, OwnField, ValueType};
use crate::web::render::page::use_page;

/// Renders each field in `names` for which `item` has a value.
#[component]
pub fn FieldValues(kind: Kind, item: Item, names: Vec<String>) -> impl IntoView {
    let schema = use_page().kinds.get_or_default(kind);
    let values = names.iter().filter_map(|name| {
        let field = schema.own_field(name)?;
        let (label, text) = (field.label(use_page().language), format_field_value(field, &item)?);
        let link = match field.r#type {
            FieldType::Link => Some(text.clone()),
            FieldType::Facet => Some(build_list_url(kind, field.name, &text)),
            _ => None,
        };
        Some(view! { <FieldValue label text link /> })
    });
    values.collect_view()
}

#[component]
fn FieldValue(label: String, text: String, link: Option<String>) -> impl IntoView {
    let value = match link {
        Some(link) => Either::Left(view! {
            <a class="link" href=link>
                {format!("{text:.60}")}
            </a>
        }),
        None => Either::Right(text),
    };
    view! {
        <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
        </div>
    }
}

pub fn format_field_value(field: &OwnField, item: &Item) -> Option<String> {
    let (page, text) = (use_page(), item.own.get(field.name.as_str())?);
    Some(match field.field().value_type() {
        ValueType::Date => page.time_formatter().format_date(text.parse().ok()?),
        ValueType::PartialDate => page.time_formatter().format_approximate_date(text.parse().ok()?),
        ValueType::Count | ValueType::Decimal => {
            let number = page.language.format_decimal(text);
            field.unit.iter().fold(number, |number, unit| format!("{number} {unit}"))
        }
        _ => text.into(),
    })
}
