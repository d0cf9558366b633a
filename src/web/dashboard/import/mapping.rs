//! The menus that select the file's sheet, header row and encoding, and map columns to fields.

use std::sync::Arc;

use leptos::prelude::*;

use crate::catalog::schema::Schema;
use crate::import::items::columns::get_separator;
use crate::import::items::{ColumnChoice, Layout};
use crate::web::components::controls::Select;
use crate::web::render::page::{t, use_page};

const ENCODINGS: [&str; 9] = [
    "UTF-8",
    "EUC-KR",
    "Shift_JIS",
    "GBK",
    "Big5",
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "UTF-16LE",
];
const MAX_HEADER_ROW: u64 = 30;

/// `detected` has the values used where `selected` has none. Menus that do not apply to this file
/// are omitted.
#[component]
pub fn LayoutMenus(selected: Layout, detected: Layout, sheets: Vec<String>) -> impl IntoView {
    let menu = |label,
                name: &'static str,
                current: Option<String>,
                detected_value: Option<String>,
                mut values: Vec<String>| {
        let default_label = match detected_value.filter(|_| current.is_none()) {
            Some(detected_value) => t!("upload-guessed", value = detected_value),
            None => t!("upload-guess"),
        };
        values.extend(current.clone().filter(|current| !values.contains(current)));
        let options = [(String::new(), default_label)]
            .into_iter()
            .chain(values.into_iter().map(|value| (value.clone(), value)));
        let (current, options) = (current.unwrap_or_default(), options.collect());
        view! { <Select label name current options /> }
    };
    let row = |layout: &Layout| layout.header_row.map(|row| row.to_string());
    let encoding = |layout: &Layout| layout.encoding.map(|encoding| encoding.name().to_owned());
    let has_rows = !sheets.is_empty() || detected.header_row.or(selected.header_row).is_some();
    let rows = (1..=MAX_HEADER_ROW).map(|row| row.to_string()).collect();
    let encodings = ENCODINGS.map(String::from).into();
    (
        (sheets.len() > 1 || selected.sheet.is_some()).then(|| {
            menu(
                t!("upload-sheet"),
                "sheet",
                selected.sheet.clone(),
                detected.sheet.clone(),
                sheets,
            )
        }),
        has_rows.then(|| {
            menu(t!("upload-header-row"), "header_row", row(&selected), row(&detected), rows)
        }),
        (detected.encoding.or(selected.encoding)).map(|_| {
            menu(
                t!("upload-encoding"),
                "encoding",
                encoding(&selected),
                encoding(&detected),
                encodings,
            )
        }),
    )
}

/// A field that can join several columns gets an extra empty menu, for adding another column.
#[component]
pub fn ColumnMenus(
    schema: Arc<Schema>,
    headers: Vec<String>,
    columns: Vec<ColumnChoice>,
) -> impl IntoView {
    let mut menus = Vec::new();
    for field in schema.fields() {
        let label = schema.field_label(field, use_page().language);
        let field_columns: Vec<_> =
            columns.iter().filter(|column| column.field == field.name()).collect();
        let has_empty_menu = field_columns
            .first()
            .is_none_or(|first| get_separator(field).is_some() && !first.header.is_empty());
        let selected_values = field_columns
            .iter()
            .map(|column| column.to_string())
            .chain(has_empty_menu.then(String::new));
        for (index, current) in selected_values.enumerate() {
            // An unmapped field submits no choice, so that it can still match a column of a
            // corrected file.
            let empty_value = if index == 0 && !field_columns.is_empty() {
                format!("{field}=")
            } else {
                String::new()
            };
            let header_options = headers.iter().filter(|header| !header.trim().is_empty());
            let header_options =
                header_options.map(|header| (format!("{field}={header}"), format!("{header:.60}")));
            let options = [(empty_value, "—".into())].into_iter().chain(header_options).collect();
            let label =
                if index == 0 { label.clone() } else { t!("upload-further-part", field = &*label) };
            menus.push(view! { <Select label name="column" current options /> });
        }
    }
    menus
}
