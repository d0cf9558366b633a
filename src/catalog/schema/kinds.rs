//! A site's kinds of item. They are rows of the table `kinds`, which every instance polls.

use std::hash::BuildHasher;
use std::sync::Arc;

use sqlx::PgExecutor;

use super::kind::Schema;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::item_no::ItemNo;
use crate::base::language::{Language, msg, quote_text};
use crate::base::name::Name;

/// The facets that every kind has.
pub const GROUP: Name = Name::from_literal("group");
pub const TAGS: Name = Name::from_literal("tags");

#[derive(Clone, Debug, Default)]
pub struct Kinds {
    all: Vec<Arc<Schema>>,
    /// The kinds that have public items, and therefore appear in the public navigation.
    listed: Vec<Kind>,
    digest: u64,
}

impl Kinds {
    pub fn from_schemas(all: impl IntoIterator<Item = Schema>) -> Self {
        Self { all: all.into_iter().map(Arc::new).collect(), ..Self::default() }
    }

    pub async fn load(postgres: impl PgExecutor<'_>) -> Result<Self> {
        let rows = sqlx::query!(
            r#"SELECT name, path, label, plural, is_preset, fields::text AS "fields!"
               FROM kinds ORDER BY place"#
        );
        let all = rows.fetch_all(postgres).await?.into_iter().map(|row| {
            Ok(Schema {
                kind: row.name.parse().map_err(Error::Setup)?,
                path: row.path,
                label: row.label,
                plural: row.plural,
                is_preset: row.is_preset,
                own: serde_json::from_str(&row.fields).map_err(std::io::Error::from)?,
            })
        });
        Ok(Self::from_schemas(all.collect::<Result<Vec<_>>>()?))
    }

    pub fn with_listed(self, listed: Vec<Kind>) -> Self {
        let digest = foldhash::quality::FixedState::default().hash_one((&self.all, &listed));
        Self { listed, digest, ..self }
    }

    pub fn listed(&self) -> &[Kind] {
        &self.listed
    }

    /// A hash of the schemas and the listed kinds, for cache keys. Only an instance's replica has
    /// one.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn all(&self) -> &[Arc<Schema>] {
        &self.all
    }

    pub fn names(&self) -> impl Iterator<Item = Kind> + '_ {
        self.all.iter().map(|schema| schema.kind)
    }

    /// The item number under which visits to unknown items of `kind` are counted: -1 for the first
    /// kind, -2 for the second, and so on.
    pub fn placeholder_item_no(&self, kind: Kind) -> ItemNo {
        let numbered = self.names().zip(1..).find(|&(name, _)| name == kind);
        numbered.map_or(ItemNo::NONE, |(_, number)| ItemNo(-number))
    }

    /// The schema of `kind`, or all schemas for `None`.
    pub fn filter_by_kind(&self, kind: Option<Kind>) -> impl Iterator<Item = &Arc<Schema>> {
        self.all.iter().filter(move |schema| kind.is_none_or(|kind| kind == schema.kind))
    }

    /// The facet names by which items of `kind`, or of any kind for `None`, can be filtered.
    pub fn facet_names(&self, kind: Option<Kind>) -> Vec<Name> {
        let mut names = vec![GROUP, TAGS];
        for own in self.filter_by_kind(kind).flat_map(|schema| schema.own_facets()) {
            if !names.contains(&own.name) {
                names.push(own.name);
            }
        }
        names
    }

    pub fn require_facet(&self, kind: Option<Kind>, name: Name) -> Result<()> {
        let known = self.facet_names(kind);
        known.contains(&name).then_some(()).ok_or_else(|| {
            let known: Vec<_> = known.iter().map(Name::as_str).collect();
            Error::Invalid(msg!(
                "error-no-facet",
                name = quote_text(name.as_str()),
                known = known.join(", ")
            ))
        })
    }

    pub fn facet_label(&self, name: Name, language: Language) -> String {
        let own =
            self.all.iter().find_map(|schema| schema.own_facets().find(|own| own.name == name));
        own.map_or_else(
            || language.translate_variant("field", name.as_str()),
            |own| own.label(language),
        )
    }

    pub fn get(&self, kind: Kind) -> Option<&Arc<Schema>> {
        self.all.iter().find(|schema| schema.kind == kind)
    }

    pub fn require(&self, kind: Kind) -> Result<Arc<Schema>> {
        self.get(kind).cloned().ok_or_else(|| {
            let known: Vec<_> = self.all.iter().map(|schema| schema.kind.name()).collect();
            Error::Invalid(msg!(
                "error-kind",
                name = quote_text(kind.name()),
                known = known.join(", ")
            ))
        })
    }

    /// Falls back to a default schema, for displaying an item whose kind has just been removed.
    pub fn get_or_default(&self, kind: Kind) -> Arc<Schema> {
        self.get(kind).cloned().unwrap_or_else(|| Schema::new(kind).into())
    }
}

impl Schema {
    /// Reads the schema from Postgres. Writers need this, because an instance's replica may lack a
    /// field that was just added.
    pub async fn load(postgres: impl PgExecutor<'_>, kind: Kind) -> Result<Arc<Self>> {
        Kinds::load(postgres).await?.require(kind)
    }
}
