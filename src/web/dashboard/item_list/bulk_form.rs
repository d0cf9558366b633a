//! The form that changes the items selected in the list.

use leptos::prelude::*;
use strum::IntoEnumIterator;

use crate::base::language::Message;
use crate::catalog::editing::bulk::{Change, SelectedItem};
use crate::web::components::controls::{Input, Select};
use crate::web::dashboard::widgets::forms::PostForm;
use crate::web::render::page::{t, translate_variant, use_page};

/// The values of a rejected form, for rendering it again. The default is a blank form.
#[derive(Default)]
pub struct BulkFormState {
    pub selected_items: Vec<SelectedItem>,
    pub change: Option<Change>,
    pub text: String,
    pub error_message: Option<Message>,
}

/// `children` is the item table. The stylesheet shows the controls once a row is selected.
#[component]
pub fn BulkForm(state: BulkFormState, children: Children) -> impl IntoView {
    let BulkFormState { change, text, .. } = state;
    let current = change.map_or("", Into::into);
    let options = Change::iter()
        .map(|change| (change.into_str().into(), translate_variant("bulk", change.into_str())))
        .collect();
    view! {
        <PostForm action=use_page().query.to_url("/editor/change-items") class="bulk">
            <p id="changed" class="notice mb-4 scroll-mt-48 not-target:hidden">
                {t!("items-changed")}
            </p>
            {children()}
            <div class="filters">
                <Select label=t!("items-change") name="change" current options />
                <Input label=t!("items-change-text") name="text" value=text />
                <button class="button button-strong">{t!("items-change-button")}</button>
            </div>
        </PostForm>
    }
}
