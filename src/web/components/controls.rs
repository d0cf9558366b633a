//! Filter controls and notices. Each filter is a link or part of a GET form, so every state has a
//! URL.

use leptos::either::Either;
use leptos::prelude::*;

use crate::auth::MIN_PASSWORD_LENGTH;
use crate::base::domain::Kind;
use crate::catalog::lists::{Groups, MAX_GROUPS};
use crate::catalog::schema::group;
use crate::web::parameters::listing;
use crate::web::render::page::{t, translate_variant, use_page};

pub struct NavLink {
    pub url: String,
    pub label: String,
    pub is_current: bool,
}

#[component]
pub fn Nav(class: &'static str, label: String, links: Vec<NavLink>) -> impl IntoView {
    let links = links.into_iter().map(|NavLink { url, label, is_current }| {
        view! {
            <a href=url aria-current=is_current.then_some("page")>
                {label}
            </a>
        }
    });
    view! {
        <nav class=class aria-label=label>
            {links.collect_view()}
        </nav>
    }
}

#[component]
pub fn KindChips(kinds: Vec<Kind>, current: Option<Kind>) -> impl IntoView {
    let (page, is_choice) = (use_page(), kinds.len() > 1);
    let links = [None].into_iter().chain(kinds.into_iter().map(Some)).map(|kind| {
        let query =
            page.query.with("group", "").with("facet", "").without(&listing::POSITION_PARAMETERS);
        NavLink {
            url: query.with("kind", kind.as_ref().map_or("", Kind::name)).to_url(page.uri.path()),
            label: kind.map_or_else(|| t!("every-kind"), |kind| page.kind_plural(kind)),
            is_current: kind == current,
        }
    });
    is_choice.then(|| view! { <Nav class="chips" label=t!("kind-label") links=links.collect() /> })
}

#[component]
pub fn HiddenInput(#[prop(into)] name: String, #[prop(into)] value: String) -> impl IntoView {
    view! { <input type="hidden" name=name value=value /> }
}

/// Hidden inputs that keep the query parameters in `names` when a GET form is submitted.
#[component]
pub fn PreservedParams(names: &'static [&'static str]) -> impl IntoView {
    let page = use_page();
    let fields = page
        .query
        .0
        .iter()
        .filter(|(name, value)| names.contains(&&**name) && !value.is_empty())
        .cloned();
    fields.map(|(name, value)| view! { <HiddenInput name value /> }).collect_view()
}

/// Each entry of `options` is `(value, label)`.
#[component]
pub fn Select(
    label: String,
    #[prop(into)] name: String,
    #[prop(into)] current: String,
    options: Vec<(String, String)>,
) -> impl IntoView {
    let options = options.into_iter().map(|(value, label)| {
        let is_selected = value == current;
        view! {
            <option value=value selected=is_selected>
                {label}
            </option>
        }
    });
    view! {
        <label class="field">
            <span>{label}</span>
            <select name=name>{options.collect_view()}</select>
        </label>
    }
}

#[component]
pub fn Input(
    label: String,
    name: &'static str,
    #[prop(default = "text")] input_type: &'static str,
    #[prop(into)] value: String,
) -> impl IntoView {
    // Date inputs select a period of recorded views, so their maximum is today.
    let page = use_page();
    let max_value = match input_type {
        "date" => Some(page.today().to_string().max(value.clone())),
        "datetime-local" => Some(format!("{}T23:59", page.today())),
        _ => None,
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input type=input_type name=name value=value max=max_value />
        </label>
    }
}

/// `children` are rendered below the input.
#[component]
pub fn PasswordInput(
    label: String,
    name: &'static str,
    is_new: bool,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let min_length = is_new.then_some(MIN_PASSWORD_LENGTH);
    let autocomplete = if is_new { "new-password" } else { "current-password" };
    view! {
        <label class="field grow">
            <span>{label}</span>
            <input
                type="password"
                name=name
                required
                minlength=min_length
                autocomplete=autocomplete
            />
            {children.map(|children| children())}
        </label>
    }
}

#[component]
pub fn KindSelect(current: String) -> impl IntoView {
    let (page, mut options) = (use_page(), vec![(String::new(), t!("every-kind"))]);
    options.extend(page.kinds.names().map(|kind| (kind.to_string(), page.kind_plural(kind))));
    view! { <Select label=t!("kind-label") name="kind" current options /> }
}

#[component]
pub fn GroupSelect(groups: Groups) -> impl IntoView {
    let current = use_page().query.get_or_empty("group").to_owned();
    if groups.len() >= MAX_GROUPS {
        return Either::Left(view! { <GroupInput groups current /> });
    }
    let is_unlisted = !current.is_empty() && !groups.iter().any(|group| **group == current);
    let names = is_unlisted
        .then(|| current.clone())
        .into_iter()
        .chain(groups.iter().map(|group| group.to_string()));
    let mut options = vec![(String::new(), t!("every-group"))];
    options.extend(names.map(|name| (name.clone(), group::format_last_levels(&name, usize::MAX))));
    let menu = (options.len() > 1)
        .then(|| view! { <Select label=translate_variant("field", "group") name="group" current options /> });
    Either::Right(menu)
}

/// A text input with suggestions, used instead of the menu when `groups` is truncated to
/// `MAX_GROUPS`.
#[component]
fn GroupInput(groups: Groups, current: String) -> impl IntoView {
    let suggestions =
        groups.iter().map(|group| view! { <option value=group.to_string()></option> });
    let suggestions = suggestions.collect_view();
    view! {
        <label class="field">
            <span>{t!("group-input", count = MAX_GROUPS)}</span>
            <input name="group" value=current list="groups" placeholder=t!("every-group") />
        </label>
        <datalist id="groups">{suggestions}</datalist>
    }
}

#[component]
pub fn ShowButton() -> impl IntoView {
    view! { <button class="button">{t!("show")}</button> }
}

/// A status message, or an alert if `is_error` is set.
#[component]
pub fn Notice(text: String, #[prop(optional)] is_error: bool) -> impl IntoView {
    let role = if is_error { "alert" } else { "status" };
    view! {
        <p class="notice" class:notice-problem=is_error role=role>
            {text}
        </p>
    }
}
