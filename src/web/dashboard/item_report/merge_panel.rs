//! The forms that merge an item into another, and undo that.

use leptos::prelude::*;

use crate::base::domain::Kind;
use crate::base::language::Message;
use crate::history::moderation::duplicate_items::DuplicatePair;
use crate::history::moderation::merges::MergedItem;
use crate::web::components::controls::{HiddenInput, Notice};
use crate::web::dashboard::widgets::forms::{ButtonForm, FormError, PostForm};
use crate::web::dashboard::widgets::layout::{Section, build_item_url};
use crate::web::render::page::t;

const MAX_TARGET_LENGTH: usize = 2000;

/// The values of a rejected form, for rendering it again. The default is a blank form.
#[derive(Default)]
pub struct MergeFormState {
    pub target_text: String,
    pub error_message: Option<Message>,
}

#[component]
pub fn MergePanel(
    kind: Kind,
    id: String,
    duplicates: Vec<DuplicatePair>,
    merged: Vec<MergedItem>,
    form: MergeFormState,
) -> impl IntoView {
    let duplicates = duplicates
        .into_iter()
        .map(|pair| view! { <DuplicateSuggestion kind pair /> })
        .collect_view();
    let undo_url = build_item_url("/editor/unmerge", kind, &id);
    let merged = merged.into_iter().filter(|item| item.is_direct).map(|item| {
        let (name, MergedItem { id, revision, .. }) = (item.label(), item);
        view! {
            <li class="flex items-center justify-between gap-4 border-t border-rule py-2 text-sm">
                <span class="min-w-0 wrap-anywhere">{name}</span>
                <ButtonForm action=undo_url.clone() label=t!("merge-undo")>
                    <HiddenInput name="merged" value=id />
                    <HiddenInput name="seen" value=revision.to_string() />
                </ButtonForm>
            </li>
        }
    });
    let merged = merged.collect_view();
    let MergeFormState { target_text, error_message } = form;
    // `autofocus` scrolls the page to the error message.
    let is_rejected = error_message.is_some();
    view! {
        <Section title=t!("merge-title")>
            <p id="merge" class="text-sm text-muted">
                {t!("merge-advice")}
            </p>
            {duplicates}
            <FormError error_message />
            <PostForm action=build_item_url("/editor/merge", kind, &id) class="filters">
                <label class="field grow">
                    <span>{t!("merge-into")}</span>
                    <input
                        name="into"
                        value=target_text
                        required
                        maxlength=MAX_TARGET_LENGTH
                        autofocus=is_rejected
                    />
                </label>
                <button class="button">{t!("merge-button")}</button>
            </PostForm>
            <ul class="mt-4">{merged}</ul>
        </Section>
    }
}

#[component]
fn DuplicateSuggestion(kind: Kind, pair: DuplicatePair) -> impl IntoView {
    let DuplicatePair { id, title, target_id, target_title, .. } = pair;
    let [merge, dismiss] =
        ["/editor/merge", "/editor/keep-apart"].map(|path| build_item_url(path, kind, &id));
    let text = t!(
        "merge-duplicate",
        title = title,
        id = id,
        target = target_title,
        into = target_id.clone()
    );
    view! {
        <div class="mt-3 wrap-anywhere">
            <Notice text />
        </div>
        <div class="mt-3 flex flex-wrap gap-2">
            <ButtonForm action=merge label=t!("merge-duplicate-button")>
                <HiddenInput name="into" value=target_id />
            </ButtonForm>
            <PostForm action=dismiss>
                <button class="button">{t!("merge-dismiss")}</button>
            </PostForm>
        </div>
    }
}
