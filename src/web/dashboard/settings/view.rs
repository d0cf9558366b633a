//! The Settings page's components.

use std::collections::BTreeSet;

use leptos::prelude::*;
use strum::IntoEnumIterator;

use crate::base::calendar::list_time_zones;
use crate::base::clock::Time;
use crate::base::language::{Language, Message, msg};
use crate::storage::site::settings::AccessLevel;
use crate::web::components::controls::{HiddenInput, Input, Notice, Select};
use crate::web::dashboard::widgets::forms::{Confirmation, FormError, FormToken, PostForm};
use crate::web::dashboard::widgets::layout::{DashboardLayout, Heading, Section};
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, translate_variant, use_page};

pub const PATH: &str = "/editor/settings";

#[component]
pub fn SettingsPage(
    values: Fields,
    has_logo: bool,
    is_name_fixed: bool,
    is_public_fixed: bool,
    error_message: Option<Message>,
) -> impl IntoView {
    let [name, accent, language, public, revision] =
        ["name", "accent", "language", "public", "revision"]
            .map(|name| values.get_or_empty(name).to_owned());
    let languages = Language::all()
        .map(|language| (language.code().into(), language.translate(&msg!("language-name"))))
        .collect();
    let saved = use_page().query.get("saved").map(|_| {
        view! {
            <div class="mt-5">
                <Notice text=t!("settings-saved") />
            </div>
        }
    });
    let remove_logo = has_logo.then(|| {
        view! {
            <label class="flex items-center gap-2 text-sm">
                <input type="checkbox" name="no-logo" value="yes" />
                {t!("settings-no-logo")}
            </label>
        }
    });
    view! {
        <DashboardLayout title=t!("settings-title")>
            <Heading title=t!("settings-title") />
            {saved}
            <FormError error_message />
            <div class="panels">
                <Section title=t!("settings-site")>
                    <form
                        method="post"
                        action=PATH
                        enctype="multipart/form-data"
                        autocomplete="off"
                        class="grid gap-5"
                    >
                        <FormToken />
                        <HiddenInput name="revision" value=revision />
                        <FlagControlled flag="--site-name" is_fixed=is_name_fixed>
                            <Input label=t!("settings-name") name="name" value=name />
                        </FlagControlled>
                        <label class="field">
                            <span>{t!("settings-logo")}</span>
                            <input
                                type="file"
                                name="logo"
                                accept="image/png,image/jpeg,image/gif,image/webp,image/avif"
                            />
                        </label>
                        {remove_logo}
                        <Input
                            label=t!("settings-accent")
                            name="accent"
                            input_type="color"
                            value=accent
                        />
                        <Select
                            label=t!("settings-language")
                            name="language"
                            current=language
                            options=languages
                        />
                        <FlagControlled flag="--public" is_fixed=is_public_fixed>
                            <PublicChoices current=public />
                        </FlagControlled>
                        <button class="button button-strong w-fit">{t!("form-save")}</button>
                    </form>
                </Section>
                <ZonePanel />
            </div>
        </DashboardLayout>
    }
}

/// Disables a setting that a command-line flag sets, since the next start would overwrite it.
#[component]
fn FlagControlled(flag: &'static str, is_fixed: bool, children: Children) -> impl IntoView {
    let note = is_fixed
        .then(|| view! { <small class="text-muted">{t!("settings-fixed", flag = flag)}</small> });
    view! {
        <fieldset class="min-w-0" disabled=is_fixed>
            {children()}
            {note}
        </fieldset>
    }
}

#[component]
fn PublicChoices(current: String) -> impl IntoView {
    let radio_buttons = AccessLevel::iter().rev().map(|level| {
        view! {
            <label class="flex items-center gap-2 py-1.5">
                <input
                    type="radio"
                    name="public"
                    value=level.into_str()
                    checked={current == level.into_str()}
                />
                {translate_variant("public", level.into_str())}
            </label>
        }
    });
    view! {
        <fieldset class="text-sm">
            <legend class="font-semibold">{t!("settings-public")}</legend>
            {radio_buttons.collect_view()}
        </fieldset>
    }
}

#[component]
fn ZonePanel() -> impl IntoView {
    let page = use_page();
    let scheduled_change = page.calendar.next_zone_change(page.now).map(|start| {
        let (zone, day) =
            (page.calendar.zone_name_at(start), page.time_formatter().format_day(start));
        view! { <Notice text=t!("settings-zone-coming", zone = zone, day = day) /> }
    });
    let now = t!("footer-zone", zone = page.calendar.zone_name_at(page.now));
    view! {
        <Section title=t!("settings-zone")>
            <div class="grid gap-3">
                <p>{now}</p>
                {scheduled_change}
                <Confirmation label=t!("settings-zone-change") warning=t!("settings-zone-warning")>
                    <PostForm action="/editor/time-zone" class="filters">
                        <ZoneSelect current=use_page().calendar.zone_name_at(Time::MAX) />
                        <button class="button">{t!("settings-zone-button")}</button>
                    </PostForm>
                </Confirmation>
            </div>
        </Section>
    }
}

#[component]
pub fn ZoneSelect(current: String) -> impl IntoView {
    let names: BTreeSet<_> = list_time_zones().into_iter().chain([current.clone()]).collect();
    let options = names.into_iter().map(|name| (name.clone(), name)).collect();
    view! { <Select label=t!("settings-zone") name="zone" current options /> }
}
