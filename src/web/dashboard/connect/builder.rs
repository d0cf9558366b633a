//! The builder for embedded lists: an options form, a preview, and the HTML to copy.

use leptos::prelude::*;
use strum::IntoEnumIterator;

use crate::base::domain::Window;
use crate::web::components::controls::{Input, KindSelect, Select, ShowButton};
use crate::web::dashboard::widgets::layout::Snippet;
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, translate_variant, use_page};

/// The options for `embed.js`, from this page's query parameters or their defaults.
fn parse_embed_options() -> Fields {
    let query = &use_page().query;
    let get_or_default = |name, default| query.get(name).unwrap_or(default);
    let options = [
        ("window", "day"),
        ("kind", ""),
        ("group", ""),
        ("limit", "5"),
        ("fields", ""),
        ("exclude-current", ""),
    ];
    options.into_iter().fold(Fields::default(), |fields, (name, default)| {
        fields.with(name, get_or_default(name, default))
    })
}

#[component]
pub fn ListBuilder() -> impl IntoView {
    let (page, options) = (use_page(), parse_embed_options());
    let attributes =
        options.0.iter().filter(|(_, value)| !value.is_empty()).map(|(name, value)| {
            format!(r#" data-{name}="{}""#, html_escape::encode_double_quoted_attribute(value))
        });
    let tag = format!(
        r#"<script defer src="{}/embed.js"{}></script>"#,
        page.origin,
        attributes.collect::<String>()
    );
    let iframe = options.with("exclude-current", "").to_url("/embed");
    let iframe = format!(
        r#"<iframe src="{}{iframe}" title="Most read" height="240"></iframe>"#,
        page.origin
    );
    let preview = options.to_url("/embed.js");
    view! {
        <OptionsForm options />
        <div id="list" class="my-4 [--hotboard-accent:var(--color-accent)]">
            <script defer src=preview></script>
        </div>
        <Snippet text=tag id="list-tag" />
        <h3 class="mt-4 text-sm font-semibold">{t!("connect-plain-list")}</h3>
        <Snippet text=iframe />
    }
}

#[component]
fn OptionsForm(options: Fields) -> impl IntoView {
    let windows = Window::iter()
        .map(|window| (window.to_string(), translate_variant("window", window.message_id())))
        .collect();
    let [window, kind, group, limit] =
        ["window", "kind", "group", "limit"].map(|name| options.get_or_empty(name).to_owned());
    let checkboxes = [
        ("fields", "image", t!("connect-pictures")),
        ("exclude-current", "true", t!("connect-exclude")),
    ];
    let checkboxes = checkboxes.map(|(name, value, label)| {
        let is_checked = options.get(name).is_some();
        view! {
            <label class="flex items-center gap-2 py-2 text-sm">
                <input type="checkbox" name=name value=value checked=is_checked />
                {label}
            </label>
        }
    });
    view! {
        <form action="/editor/connect#list" class="filters">
            <Select label=t!("connect-window") name="window" current=window options=windows />
            <KindSelect current=kind />
            <Input label=translate_variant("field", "group") name="group" value=group />
            <Input label=t!("connect-rows") name="limit" input_type="number" value=limit />
            {checkboxes}
            <ShowButton />
        </form>
    }
}
