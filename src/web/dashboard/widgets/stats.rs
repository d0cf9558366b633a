//! Single numbers with a label.

use leptos::prelude::*;

use crate::web::render::page::format_number;

/// A labelled number in large type. Place it in a `<dl class="figures">`.
#[component]
pub fn Stat(
    label: String,
    value: i64,
    #[prop(optional_no_strip)] note: Option<String>,
) -> impl IntoView {
    view! { <TextStat label text=format_number(value) note /> }
}

#[component]
pub fn TextStat(
    label: String,
    text: String,
    #[prop(optional_no_strip)] note: Option<String>,
) -> impl IntoView {
    view! {
        <div>
            <dt>{label}</dt>
            <dd>
                <strong>{text}</strong>
                <small>{note}</small>
            </dd>
        </div>
    }
}
