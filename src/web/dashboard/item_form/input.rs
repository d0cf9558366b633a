//! One field of the form.

use leptos::either::Either;
use leptos::prelude::*;

use crate::base::language::Message;
use crate::catalog::schema::{Field, ValueType};
use crate::web::render::page::{t, use_page};

/// The field's input name and element id. A custom field gets the prefix `own.` if its name
/// collides with an input or element of the page.
pub fn get_input_name(field: Field) -> String {
    let reserved_names = [
        "intent",
        "main",
        "nonce",
        "preview",
        "publication",
        "signed-out",
        "token",
        "upload",
        "versions",
    ];
    if reserved_names.contains(&field.name()) { format!("own.{field}") } else { field.to_string() }
}

#[component]
pub fn FieldInput(
    field: Field,
    label: String,
    text: String,
    error_message: Option<Message>,
    is_readonly: bool,
) -> impl IntoView {
    let (name, has_error) = (get_input_name(field), error_message.is_some());
    let note = error_message.map_or_else(
        || get_hint(field),
        |error_message| format!("{label}: {}", use_page().translate(error_message)),
    );
    let upload = (field == Field::Image).then(|| {
        view! {
            <input
                type="file"
                name="upload"
                accept="image/png,image/jpeg,image/gif,image/webp,image/avif"
                aria-label=t!("form-upload")
            />
        }
    });
    view! {
        <div class="field">
            <label for=name.clone()>{label}</label>
            <Control field text has_error is_readonly />
            {upload}
            <small id=format!("{name}-note") class:field-error=has_error>
                {note}
            </small>
        </div>
    }
}

#[component]
fn Control(field: Field, text: String, has_error: bool, is_readonly: bool) -> impl IntoView {
    let (name, is_invalid) = (get_input_name(field), has_error.then_some("true"));
    let note = format!("{name}-note");
    let input_type = match field.value_type() {
        ValueType::Multiline(_) => {
            let rows = if field == Field::Body { 16 } else { 3 };
            return Either::Left(view! {
                <textarea
                    id=name.clone()
                    name=name
                    rows=rows
                    aria-invalid=is_invalid
                    aria-describedby=note
                >
                    {text}
                </textarea>
            });
        }
        ValueType::Date | ValueType::PartialDate => "date",
        ValueType::Time => "datetime-local",
        _ => "text",
    };
    // With `step="any"` the browser rejects only an incomplete date, which it would otherwise
    // submit as empty.
    let step = (field.value_type() == ValueType::Time).then_some("any");
    let is_required = field.is_required().then_some("true");
    Either::Right(view! {
        <input
            type=input_type
            id=name.clone()
            name=name
            value=text
            readonly=is_readonly
            step=step
            aria-required=is_required
            aria-invalid=is_invalid
            aria-describedby=note
        />
    })
}

fn get_hint(field: Field) -> String {
    match field {
        Field::Id => t!("hint-id"),
        Field::Group => t!("hint-group"),
        Field::Tags => t!("hint-tags"),
        Field::Aliases => t!("hint-aliases"),
        Field::Body => t!("hint-body"),
        Field::Image => t!("hint-image"),
        Field::Url => t!("hint-url"),
        Field::PublishedAt => {
            t!("hint-published-at", zone = use_page().calendar.zone_name_at(use_page().now))
        }
        _ => String::new(),
    }
}
