//! Saves the item form with a three-way merge, since other editors and API clients may have changed
//! the item after the form was loaded.
//!
//! The form carries a digest of each field's original value. If only one side changed a field, that
//! side wins. If both did, the editor resolves the conflict.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::edit::Edit;
use super::field_texts::{FieldTexts, list_form_fields};
use crate::base::calendar::Calendar;
use crate::base::clock::Time;
use crate::base::error::Result;
use crate::base::language::Message;
use crate::base::variants::describe_unknown_variant;
use crate::catalog::item;
use crate::catalog::item::{Item, Lookup};
use crate::catalog::schema::{Field, Publication, Schema, Values};
use crate::storage::site::Site;

/// The submit button that the editor pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[strum(parse_err_ty = String, parse_err_fn = describe_unknown_variant::<Self>)]
pub enum Intent {
    Save,
    Preview,
    Publish,
    Unpublish,
}

/// The item's state when the form was loaded.
pub struct FormBaseline {
    pub digests: BTreeMap<Field, String>,
    pub publication: Publication,
}

impl FormBaseline {
    pub fn from_item(site: &Site, schema: &Schema, item: &Item) -> Self {
        let texts = FieldTexts::from_item(schema, item, &site.calendar);
        let digests =
            list_form_fields(schema).map(|field| (field, texts.digest(field, &site.calendar)));
        Self {
            digests: digests.collect(),
            publication: item.visibility().publication(site.clock.now()),
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Resolution {
    /// Keep the submitted text. Valid only while the stored text has this digest, which is that of
    /// the text that the editor saw.
    Mine(String),
    Theirs,
}

pub struct Submission {
    pub schema: Arc<Schema>,
    pub texts: FieldTexts,
    /// `None` for a new item.
    pub baseline: Option<FormBaseline>,
    pub resolutions: BTreeMap<Field, Resolution>,
}

/// A field that both sides changed to different values.
pub struct FieldConflict {
    pub field: Field,
    pub theirs: String,
    pub their_digest: String,
    pub resolution: Option<Resolution>,
}

pub enum Outcome {
    Saved(Box<Item>),
    Previewed(Box<Item>),
    Invalid(Vec<(Field, Message)>),
    /// A conflict has no resolution yet.
    Unresolved,
    IdTaken,
    Deleted,
    /// Holds the item that this one was merged into.
    Merged(Box<Item>),
    /// The item was published or scheduled after the form was loaded, so readers would see this
    /// save sooner than the form indicates. Holds the current state.
    ConcurrentlyPublished(Publication),
    /// Publishing would expose changes that this editor has not seen. Holds the new baseline, and
    /// the form's texts merged with those changes.
    ConcurrentlyChanged(FormBaseline, FieldTexts),
}

impl Submission {
    /// Returns the conflicts alongside the outcome, so that the form shows them until a save
    /// succeeds.
    pub async fn run(
        &self,
        site: &Site,
        actor: &str,
        intent: Intent,
    ) -> Result<(Outcome, Vec<FieldConflict>)> {
        let (schema, kind) = (&*self.schema, self.schema.kind);
        let (calendar, now) = (&site.calendar, site.clock.now());
        let mut edit = Edit::begin(site, actor).await?;
        edit.is_by_editor = true;
        let id = self.texts.get(Field::Id);
        let old = match item::resolve_id(&mut *edit.transaction, kind, id).await? {
            Lookup::Found(item) => Some(item),
            Lookup::MergedInto(target) if self.baseline.is_some() => {
                return Ok((Outcome::Merged(target.into()), Vec::new()));
            }
            Lookup::MergedInto(_) | Lookup::Missing => None,
        };
        let stored = old.as_ref().map(|old| FieldTexts::from_item(schema, old, calendar));
        let (changes, conflicts) = match (&self.baseline, &stored) {
            (Some(baseline), Some(stored)) => self.diff_fields(baseline, stored, calendar),
            (None, None) => (list_form_fields(schema).collect(), Vec::new()),
            (None, Some(_)) => return Ok((Outcome::IdTaken, Vec::new())),
            (Some(_), None) => return Ok((Outcome::Deleted, Vec::new())),
        };

        let mut values = match self.parse_values(&changes, stored.as_ref(), calendar) {
            Ok(values) => values,
            Err(errors) => return Ok((Outcome::Invalid(errors), conflicts)),
        };
        if intent != Intent::Preview
            && conflicts.iter().any(|conflict| conflict.resolution.is_none())
        {
            return Ok((Outcome::Unresolved, conflicts));
        }
        match (intent, &self.baseline, &old, &stored) {
            (Intent::Save, Some(baseline), Some(old), _)
                if let publication = old.visibility().publication(now)
                    && publication > baseline.publication =>
            {
                return Ok((Outcome::ConcurrentlyPublished(publication), conflicts));
            }
            (Intent::Publish, Some(baseline), Some(old), Some(stored))
                if !old.visibility().is_public(now) =>
            {
                let current = FormBaseline::from_item(site, schema, old);
                if self.has_unseen_changes(baseline, &current, &conflicts, calendar) {
                    let source =
                        |field| if changes.contains(&field) { &self.texts } else { stored };
                    let merged = list_form_fields(schema)
                        .map(|field| (field, source(field).get(field).into()));
                    return Ok((
                        Outcome::ConcurrentlyChanged(current, merged.collect()),
                        Vec::new(),
                    ));
                }
            }
            _ => {}
        }
        apply_intent(intent, old.as_ref(), now, &mut values);

        edit.upsert_item(kind, &values).await?;
        let new = item::require_by_id(&mut *edit.transaction, kind, id).await?;
        if intent == Intent::Preview {
            edit.transaction.rollback().await?;
            return Ok((Outcome::Previewed(new.into()), conflicts));
        }
        edit.save_versions(calendar, schema, old.as_ref(), &new).await?;
        edit.commit_item(calendar, schema, old.as_ref(), &new).await?;
        Ok((Outcome::Saved(new.into()), conflicts))
    }

    /// Returns the fields whose submitted text is to be saved, and the conflicts.
    fn diff_fields(
        &self,
        baseline: &FormBaseline,
        stored: &FieldTexts,
        calendar: &Calendar,
    ) -> (Vec<Field>, Vec<FieldConflict>) {
        let (mut changes, mut conflicts) = (Vec::new(), Vec::new());
        for field in list_form_fields(&self.schema) {
            let (mine, theirs) =
                (self.texts.digest(field, calendar), stored.digest(field, calendar));
            // A field that was added after the form was loaded is not in the form.
            let Some(original) = baseline.digests.get(&field) else { continue };
            // An explicit resolution applies even if one side has since reverted to the original.
            let has_resolution = self.resolutions.contains_key(&field);
            if mine == theirs || (mine == *original && !has_resolution) {
                continue;
            } else if theirs == *original && !has_resolution {
                changes.push(field);
                continue;
            }
            let is_valid = |resolution: &&Resolution| {
                **resolution == Resolution::Theirs
                    || **resolution == Resolution::Mine(theirs.clone())
            };
            let resolution = self.resolutions.get(&field).filter(is_valid).cloned();
            if resolution != Some(Resolution::Theirs) {
                changes.push(field);
            }
            conflicts.push(FieldConflict {
                field,
                theirs: stored.get(field).into(),
                their_digest: theirs,
                resolution,
            });
        }
        (changes, conflicts)
    }

    /// Whether the item has concurrent changes that no conflict has shown to the editor.
    fn has_unseen_changes(
        &self,
        baseline: &FormBaseline,
        current: &FormBaseline,
        conflicts: &[FieldConflict],
        calendar: &Calendar,
    ) -> bool {
        let is_unseen = |(&field, digest): (&Field, &String)| {
            let original = baseline.digests.get(&field);
            let submitted = self.texts.digest(field, calendar);
            original.unwrap_or(&submitted) == &submitted
                && *digest != submitted
                && conflicts.iter().all(|conflict| conflict.field != field)
        };
        current.publication != baseline.publication || current.digests.iter().any(is_unseen)
    }

    /// Validates the stored fields along with the changed ones, since some rules span two fields.
    fn parse_values<'a>(
        &'a self,
        changes: &[Field],
        stored: Option<&'a FieldTexts>,
        calendar: &Calendar,
    ) -> Result<Values<'a>, Vec<(Field, Message)>> {
        let texts = list_form_fields(&self.schema).filter_map(|field| match field {
            _ if changes.contains(&field) => Some((field, self.texts.get(field))),
            // When clocks go back a local time is ambiguous, so parsing it again could change it.
            Field::PublishedAt => None,
            _ => Some((field, stored?.get(field))),
        });
        Values::parse(texts, calendar)
    }
}

/// Sets `draft` and `published_at` according to `intent`. Only `Publish` makes an item public, and
/// it sets `published_at` to `now` if there is none.
pub(super) fn apply_intent(intent: Intent, old: Option<&Item>, now: Time, values: &mut Values<'_>) {
    let date: Option<Time> = match values.get(Field::PublishedAt) {
        Some(submitted) => submitted.parse().ok(),
        None => old.and_then(|old| old.published_at),
    };
    let is_draft = match (intent, old.map(|old| old.visibility().publication(now))) {
        (Intent::Publish, _) => false,
        (Intent::Unpublish, _) | (_, None | Some(Publication::Draft)) => true,
        (_, Some(Publication::Scheduled)) => date.is_none_or(|date| date <= now),
        (_, Some(Publication::Public)) => false,
    };
    values.set_unchecked(Field::Draft, is_draft);
    match date {
        None if intent == Intent::Publish => values.set_unchecked(Field::PublishedAt, now),
        // Set even if unchanged, so that it is added to `set_by_editor`.
        Some(scheduled_at) if scheduled_at > now => {
            values.set_unchecked(Field::PublishedAt, scheduled_at)
        }
        _ => {}
    }
}
