//! Validated values for some of an item's fields. A write leaves the other fields unchanged.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::field::{Field, ParseHints, ValueType};
use super::page_url::PageUrl;
use super::validation_error::ValidationError;
use crate::base::calendar::Calendar;
use crate::base::error::Result;
use crate::base::language::{Message, msg};
use crate::base::name::Name;

#[derive(Clone, Debug, Default, Hash)]
pub struct Values<'a>(Vec<(Field, Cow<'a, str>)>);

impl<'a> Values<'a> {
    /// Parses `text` and stores it. Also checks that `closes_on` is not before `opens_on`.
    pub fn set(
        &mut self,
        field: Field,
        text: &'a str,
        calendar: &Calendar,
        hints: ParseHints,
    ) -> Result<(), ValidationError> {
        self.insert(field, field.parse_value(text, calendar, hints)?);
        let date = |name| self.get(Field::Own(Name::from_literal(name), ValueType::Date));
        if matches!(field.name(), "opens_on" | "closes_on")
            && let (Some(opens), Some(closes)) = (date("opens_on"), date("closes_on"))
            && !closes.is_empty()
            && closes < opens
        {
            return Err(msg!("invalid-closes-first").into());
        }
        Ok(())
    }

    /// Like [`Self::set`], for a `text` that does not outlive the call.
    pub fn set_owned(
        &mut self,
        field: Field,
        text: &str,
        calendar: &Calendar,
    ) -> Result<(), ValidationError> {
        self.set_unchecked(field, field.parse_value(text, calendar, ParseHints::default())?);
        Ok(())
    }

    /// Parses all of `texts`. On failure, returns the error of every invalid field.
    pub fn parse(
        texts: impl IntoIterator<Item = (Field, &'a str)>,
        calendar: &Calendar,
    ) -> Result<Self, Vec<(Field, Message)>> {
        let mut values = Self::default();
        let errors = texts.into_iter().filter_map(|(field, text)| {
            Some((
                field,
                values.set(field, text, calendar, ParseHints::default()).err()?.into_message(),
            ))
        });
        let errors: Vec<_> = errors.collect();
        if errors.is_empty() { Ok(values) } else { Err(errors) }
    }

    pub fn get(&self, field: Field) -> Option<&str> {
        self.0.iter().find(|(stored, _)| *stored == field).map(|(_, value)| &**value)
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> + '_ {
        self.0.iter().map(|(field, _)| *field)
    }

    /// Sets a boolean or a timestamp without validation.
    pub fn set_unchecked(&mut self, field: Field, value: impl ToString) {
        self.insert(field, value.to_string().into());
    }

    pub fn clear_if_unset(&mut self, field: Field) {
        if self.get(field).is_none() {
            self.0.push((field, "".into()));
        }
    }

    fn insert(&mut self, field: Field, value: Cow<'a, str>) {
        self.0.retain(|(stored, _)| *stored != field);
        self.0.push((field, value));
    }

    pub fn into_owned(self) -> Values<'static> {
        Values(
            self.0.into_iter().map(|(field, value)| (field, value.into_owned().into())).collect(),
        )
    }

    /// The canonical key of the `url` field.
    pub fn page_key(&self) -> Option<String> {
        Some(PageUrl::parse(self.get(Field::Url)?)?.canonical_key())
    }

    /// The kind's own fields as a JSON object, in which `null` clears a field.
    pub fn own_as_json(&self) -> Option<String> {
        let own = self.0.iter().filter(|(field, _)| field.is_own());
        let own = own
            .map(|(field, value)| (field.name(), Some(&**value).filter(|value| !value.is_empty())));
        let own: BTreeMap<_, _> = own.collect();
        (!own.is_empty()).then(|| serde_json::to_string(&own).unwrap_or_default())
    }
}

/// Serialises one source row of the upsert SQL.
impl Serialize for Values<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut row = serializer.serialize_map(None)?;
        for (field, value) in self.0.iter().filter(|(field, _)| !field.is_own()) {
            row.serialize_entry(field.name(), value)?;
        }
        row.serialize_entry("fields", &self.own_as_json())?;
        row.serialize_entry("page", &self.page_key())?;
        row.end()
    }
}
