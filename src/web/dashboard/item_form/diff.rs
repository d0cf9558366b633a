//! A side-by-side diff of a field's stored text and its text in the form, both in full.

use std::time::Duration;

use leptos::either::EitherOf3;
use leptos::prelude::*;
use similar::{ChangeTag, TextDiff};

use super::input::get_input_name;
use crate::base::error::Result;
use crate::base::workers;
use crate::catalog::editing::submission::{FieldConflict, Resolution};
use crate::catalog::schema::Field;
use crate::web::render::page::t;

/// After this time the diff is coarser, but still contains both texts in full.
const TIMEOUT: Duration = Duration::from_millis(300);

/// The radio value that keeps the stored text. The value that overwrites it is the stored text's
/// digest.
pub const KEEP_STORED: &str = "theirs";

/// A field in which the form differs from what is stored.
pub struct FieldDiff {
    pub field: Field,
    pub diff: Diff,
    pub conflict: Option<FieldConflict>,
}

/// Runs of words, each tagged as equal, deleted or inserted.
#[derive(Clone)]
pub struct Diff(Vec<(ChangeTag, String)>);

impl Diff {
    pub async fn between(stored: &str, submitted: &str) -> Result<Self> {
        let (stored, submitted) = (stored.to_owned(), submitted.replace("\r\n", "\n"));
        let diff_task = workers::DASHBOARD.run(move |_| {
            let mut runs: Vec<(ChangeTag, String)> = Vec::new();
            let diff = TextDiff::configure().timeout(TIMEOUT).diff_words(&stored, &submitted);
            for change in diff.iter_all_changes() {
                match runs.last_mut() {
                    Some((tag, text)) if *tag == change.tag() => text.push_str(change.value()),
                    _ => runs.push((change.tag(), change.value().into())),
                }
            }
            Self(runs)
        });
        diff_task.await
    }
}

#[component]
pub fn FieldDiffView(label: String, field_diff: FieldDiff) -> impl IntoView {
    let FieldDiff { diff, conflict, .. } = field_diff;
    view! {
        <fieldset class="mt-5 min-w-0">
            <legend class="text-sm font-semibold">{label}</legend>
            <div class="diff">
                <DiffSide title=t!("diff-saved") diff=diff.clone() omitted_tag=ChangeTag::Insert />
                <DiffSide title=t!("diff-typed") diff omitted_tag=ChangeTag::Delete />
            </div>
            {conflict.map(|conflict| view! { <ConflictChoices conflict /> })}
        </fieldset>
    }
}

#[component]
fn DiffSide(title: String, diff: Diff, omitted_tag: ChangeTag) -> impl IntoView {
    let runs =
        diff.0.into_iter().filter(|(tag, _)| *tag != omitted_tag).map(|(tag, text)| match tag {
            ChangeTag::Equal => EitherOf3::A(view! { <span>{text}</span> }),
            ChangeTag::Delete => EitherOf3::B(view! { <del>{text}</del> }),
            ChangeTag::Insert => EitherOf3::C(view! { <ins>{text}</ins> }),
        });
    view! {
        <figure>
            <figcaption>{title}</figcaption>
            <p tabindex="0">{runs.collect_view()}</p>
        </figure>
    }
}

#[component]
fn ConflictChoices(conflict: FieldConflict) -> impl IntoView {
    let FieldConflict { field, their_digest, resolution, .. } = conflict;
    let radio = |value: String, is_checked: bool, label: String| {
        view! {
            <label class="flex items-center gap-2 py-2">
                <input
                    type="radio"
                    name=format!("keep.{}", get_input_name(field))
                    value=value
                    checked=is_checked
                />
                {label}
            </label>
        }
    };
    let keep_stored =
        radio(KEEP_STORED.into(), resolution == Some(Resolution::Theirs), t!("diff-keep-saved"));
    let keep_submitted =
        radio(their_digest, matches!(resolution, Some(Resolution::Mine(_))), t!("diff-keep-typed"));
    view! { <div class="grid gap-x-4 text-sm sm:grid-cols-2">{keep_stored}{keep_submitted}</div> }
}
