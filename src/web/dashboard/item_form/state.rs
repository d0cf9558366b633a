//! The data that the item form is rendered from.

use std::sync::Arc;

use super::diff::FieldDiff;
use crate::base::language::Message;
use crate::catalog::editing::FieldTexts;
use crate::catalog::editing::submission::{FormBaseline, Submission};
use crate::catalog::editing::versions::Version;
use crate::catalog::schema::{Field, Schema};
use crate::web::components::item::RenderedItem;

pub struct FormState {
    pub submission: Submission,
    /// An error that prevented saving and does not belong to a single field.
    pub error_message: Option<Message>,
    /// The ID of the item that this one was merged into while the form was open.
    pub merge_target: Option<String>,
    /// Whether the form shows submitted text that is not stored.
    pub is_unsaved: bool,
    pub field_errors: Vec<(Field, Message)>,
    pub diffs: Vec<FieldDiff>,
    pub versions: Vec<Version>,
    pub holds_earlier_version: bool,
    pub preview: Option<RenderedItem>,
}

impl FormState {
    pub fn new(schema: Arc<Schema>, texts: FieldTexts, baseline: Option<FormBaseline>) -> Self {
        Self {
            submission: Submission { schema, texts, baseline, resolutions: Default::default() },
            error_message: None,
            merge_target: None,
            is_unsaved: false,
            field_errors: Vec::new(),
            diffs: Vec::new(),
            versions: Vec::new(),
            holds_earlier_version: false,
            preview: None,
        }
    }
}
