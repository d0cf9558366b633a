//! The signed-in editor, as components see them.

use leptos::prelude::*;

use crate::auth::Role;

/// The signed-in editor, provided to the dashboard's components as Leptos context.
#[derive(Clone)]
pub struct CurrentEditor {
    pub name: String,
    pub role: Role,
    pub form_token: String,
    /// The paths of the dashboard routes that `role` may use.
    pub allowed_paths: Vec<&'static str>,
}

pub fn use_current_editor() -> CurrentEditor {
    expect_context()
}

/// Whether to show the links and forms that change items.
pub fn can_edit() -> bool {
    use_current_editor().role >= Role::Editor
}
