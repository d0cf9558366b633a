//! The Alerts page's components.

use leptos::prelude::*;

use super::form::{FormAction, PATH};
use crate::alerts::AlertEvent;
use crate::alerts::webhooks::{DEFAULT_HOUR, MAX_URL_LENGTH, Webhook};
use crate::base::language::Message;
use crate::web::components::controls::{HiddenInput, Input, KindSelect, Notice, Select};
use crate::web::dashboard::widgets::forms::{ButtonForm, Confirmation, FormError, PostForm};
use crate::web::dashboard::widgets::layout::{
    DashboardLayout, Heading, Section, Snippet, WidePanel,
};
use crate::web::dashboard::widgets::table::{Table, TableSection};
use crate::web::http::fields::Fields;
use crate::web::render::page::{t, translate_variant, use_page};

#[component]
pub fn AlertsPage(
    webhooks: Vec<Webhook>,
    /// The numbers of the webhooks whose filter matches no item.
    unmatched: Vec<i32>,
    events: Table,
    deliveries: Table,
    error_message: Option<Message>,
    form: Fields,
) -> impl IntoView {
    let empty_notice = webhooks
        .is_empty()
        .then(|| view! { <p class="py-4 text-sm text-muted">{t!("alerts-none")}</p> });
    let webhooks = webhooks.into_iter().map(move |webhook| {
        let is_unmatched = unmatched.contains(&webhook.no);
        view! { <WebhookEntry webhook is_unmatched /> }
    });
    view! {
        <DashboardLayout title=t!("alerts-title")>
            <Heading title=t!("alerts-title") />
            <FormError error_message />
            <div class="panels">
                <Section title=t!("alerts-webhooks")>
                    <ul id="webhooks" class="scroll-mt-24">
                        {webhooks.collect_view()}
                    </ul>
                    {empty_notice}
                </Section>
                <Section title=t!("alerts-add-title")>
                    <NewWebhookForm form />
                </Section>
                <WidePanel>
                    <div id="deliveries" class="scroll-mt-24">
                        <TableSection title=t!("alerts-deliveries") table=deliveries />
                    </div>
                </WidePanel>
                <WidePanel>
                    <TableSection title=t!("alerts-events") table=events />
                </WidePanel>
            </div>
        </DashboardLayout>
    }
}

#[component]
fn WebhookEntry(webhook: Webhook, is_unmatched: bool) -> impl IntoView {
    let events = webhook.subscription.events.iter().map(|&event| match event {
        AlertEvent::Daily => {
            format!(
                "{} {:02}:00",
                translate_variant("event", event.into_str()),
                webhook.subscription.hour
            )
        }
        _ => translate_variant("event", event.into_str()),
    });
    let description =
        events.chain(webhook.subscription.list_filter_terms()).collect::<Vec<_>>().join(" · ");
    let warnings = [
        webhook.pause_reason.map(|reason| use_page().translate(reason.describe())),
        is_unmatched.then(|| {
            t!("alerts-unmatched", filter = webhook.subscription.list_filter_terms().join(", "))
        }),
    ];
    let warnings =
        warnings.into_iter().flatten().map(|text| view! { <Notice is_error=true text /> });
    let (request, label) = match webhook.pause_reason {
        Some(_) => (FormAction::Resume, t!("alerts-resume")),
        None => (FormAction::Test, t!("alerts-test")),
    };
    let (name, no, secret) = (webhook.name(), webhook.no, webhook.secret);
    view! {
        <li class="grid grid-cols-1 gap-2 border-b border-rule py-3">
            <div class="flex items-center justify-between gap-4">
                <span class="min-w-0 wrap-anywhere">
                    <strong class="block">{name}</strong>
                    <small class="text-muted">{description}</small>
                </span>
                <ActionButton request no label />
            </div>
            <div class="grid gap-2 wrap-anywhere empty:hidden">{warnings.collect_view()}</div>
            <Confirmation label=t!("alerts-secret") warning=t!("alerts-secret-advice")>
                <Snippet text=secret />
            </Confirmation>
            <Confirmation label=t!("people-remove") warning=t!("alerts-remove-warning")>
                <ActionButton request=FormAction::Remove no label=t!("alerts-remove") />
            </Confirmation>
        </li>
    }
}

#[component]
fn ActionButton(request: FormAction, no: i32, label: String) -> impl IntoView {
    view! {
        <ButtonForm action=PATH label>
            <HiddenInput name="request" value=request.into_str() />
            <HiddenInput name="webhook" value=no.to_string() />
        </ButtonForm>
    }
}

#[component]
fn NewWebhookForm(form: Fields) -> impl IntoView {
    let is_blank = form.get("request") != Some(FormAction::Add.into_str());
    let events = AlertEvent::SUBSCRIBABLE.map(|event| {
        let is_checked = is_blank || form.get_all("event").any(|name| name == event.into_str());
        view! {
            <label class="flex items-center gap-2 py-2">
                <input type="checkbox" name="event" value=event.into_str() checked=is_checked />
                {translate_variant("event", event.into_str())}
            </label>
        }
    });
    let hour = form.get("hour").map_or(DEFAULT_HOUR.to_string(), String::from);
    let hours = (0..24).map(|hour| (hour.to_string(), format!("{hour:02}:00"))).collect();
    let [url, kind, group, facet] =
        ["url", "kind", "group", "facet"].map(|name| form.get_or_empty(name).to_owned());
    view! {
        <PostForm action=PATH class="filters">
            <label class="field basis-full">
                <span>{t!("alerts-url")}</span>
                <input type="url" name="url" value=url required maxlength=MAX_URL_LENGTH />
            </label>
            <fieldset class="flex basis-full flex-wrap gap-x-5 text-sm">
                <legend class="sr-only">{t!("alerts-events")}</legend>
                {events}
            </fieldset>
            <Select label=t!("alerts-hour") name="hour" current=hour options=hours />
            <KindSelect current=kind />
            <Input label=translate_variant("field", "group") name="group" value=group />
            <Input label=t!("alerts-facet") name="facet" value=facet />
            <button class="button button-strong" name="request" value=FormAction::Add.into_str()>
                {t!("alerts-add")}
            </button>
        </PostForm>
    }
}
