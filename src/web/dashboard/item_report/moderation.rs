//! The forms that discount, hide and delete an item.

use leptos::either::Either;
use leptos::prelude::*;

use crate::base::calendar::Grain;
use crate::catalog::item::Item;
use crate::history::moderation::discounts::Discount;
use crate::history::queries::Series;
use crate::web::components::controls::{HiddenInput, Notice};
use crate::web::dashboard::widgets::forms::{ButtonForm, Confirmation, PostForm, RequiredText};
use crate::web::dashboard::widgets::layout::Section;
use crate::web::render::page::{format_number, t, use_page};

const MAX_REASON_LENGTH: usize = 500;

#[component]
pub fn DiscountPanel(hours: Series, discounts: Vec<Discount>) -> impl IntoView {
    let undo_url = use_page().query.to_url("/editor/undo-discount");
    let entries = discounts
        .into_iter()
        .map(|discount| view! { <DiscountEntry discount undo_url=undo_url.clone() /> });
    let entries = entries.collect_view();
    view! {
        <Section title=t!("discount-title")>
            <p id="discount" class="mb-3 text-sm text-muted">
                {t!("discount-advice")}
            </p>
            <DiscountForm hours />
            <ul class="mt-4">{entries}</ul>
        </Section>
    }
}

#[component]
fn DiscountForm(hours: Series) -> impl IntoView {
    let page = use_page();
    let max_views = hours.views().max().filter(|&max_views| max_views > 0)?;
    let checkboxes = hours.0.iter().rev().filter(|(_, views)| *views > 0).map(|&(start, views)| {
        view! {
            <label class="share" style=format!("--share:{}%", views * 100 / max_views)>
                <input type="checkbox" name="hour" value=start />
                <span class="grow">{page.time_formatter().format_bucket(Grain::Hour, start)}</span>
                {format_number(views)}
            </label>
        }
    });
    let checkboxes = checkboxes.collect_view();
    Some(view! {
        <PostForm action=page.query.to_url("/editor/discount")>
            <fieldset class="hours">
                <legend class="sr-only">{t!("discount-hours")}</legend>
                {checkboxes}
            </fieldset>
            <div class="filters">
                <RequiredText
                    label=t!("discount-reason")
                    name="reason"
                    max_length=MAX_REASON_LENGTH
                />
                <button class="button">{t!("discount-button")}</button>
            </div>
        </PostForm>
    })
}

#[component]
fn DiscountEntry(discount: Discount, undo_url: String) -> impl IntoView {
    let (page, Discount { no, reason, spans, views }) = (use_page(), discount);
    let hours = spans
        .into_iter()
        .map(|span| page.time_formatter().format_span(span))
        .collect::<Vec<_>>()
        .join("; ");
    view! {
        <li class="flex items-center justify-between gap-4 border-t border-rule py-2 text-sm">
            <span>
                <strong>{format_number(-views)}</strong>
                {format!(" · {hours} · {reason}")}
            </span>
            <ButtonForm action=undo_url label=t!("discount-undo")>
                <HiddenInput name="discount" value=no.to_string() />
            </ButtonForm>
        </li>
    }
}

/// `merged_labels` names the items that were merged into `item`, and so are deleted with it.
#[component]
pub fn VisibilityPanel(item: Item, merged_labels: Vec<String>) -> impl IntoView {
    let merged_list = (!merged_labels.is_empty()).then(|| {
        let entries = merged_labels.into_iter().map(|label| view! { <li>{label}</li> });
        view! {
            <p class="text-muted">{t!("delete-merged")}</p>
            <ul class="my-3 font-semibold wrap-anywhere">{entries.collect_view()}</ul>
        }
    });
    let [hide, unhide, delete] = ["/editor/hide", "/editor/unhide", "/editor/delete"]
        .map(|path| use_page().query.to_url(path));
    let (hidden_revision, revision) = (item.hidden_revision.to_string(), item.revision.to_string());
    let hide_form = if item.hidden {
        Either::Left(view! {
            <Notice text=t!("hide-state", reason = item.hidden_reason.unwrap_or_default()) />
            <div class="mt-3">
                <ButtonForm action=unhide label=t!("hide-undo")>
                    <HiddenInput name="seen" value=hidden_revision />
                </ButtonForm>
            </div>
        })
    } else {
        Either::Right(view! {
            <p class="text-sm text-muted">{t!("hide-advice")}</p>
            <PostForm action=hide class="filters">
                <HiddenInput name="seen" value=hidden_revision />
                <RequiredText label=t!("hide-reason") name="reason" max_length=MAX_REASON_LENGTH />
                <button class="button">{t!("hide-button")}</button>
            </PostForm>
        })
    };
    view! {
        <Section title=t!("hide-title")>
            <div>{hide_form}</div>
            <div class="mt-8">
                <Confirmation label=t!("delete-item") warning=t!("delete-warning")>
                    {merged_list}
                    <ButtonForm action=delete label=t!("delete-button")>
                        <HiddenInput name="seen" value=revision />
                    </ButtonForm>
                </Confirmation>
            </div>
        </Section>
    }
}
