//! The part of an item that the index holds: enough to count it and to show it on a board.

use std::sync::Arc;

use jiff::civil::Date;

use super::facet::FacetNo;
use crate::base::clock::Time;
use crate::base::domain::Kind;
use crate::catalog::schema::{Kinds, PageUrl, Visibility};

#[derive(Clone)]
pub struct Entry {
    /// The ID, title and URL, concatenated so that each item needs one allocation.
    pub(super) text: Box<str>,
    pub(super) id_end: u16,
    pub(super) title_end: u16,
    pub(super) shared: Arc<SharedAttributes>,
    /// The item's tags, and the values of its kind's own facets.
    pub(super) facets: Box<[FacetNo]>,
    /// `published_at`, or the time when the item was first listed if it has none.
    pub sort_time: Time,
    pub(super) is_scheduled: bool,
    pub(super) is_hidden: bool,
    pub(super) is_draft: bool,
    pub is_deleted: bool,
}

/// Attributes that many items have in common. The index interns them.
pub(super) struct SharedAttributes {
    pub kind: Kind,
    pub group: Option<Arc<str>>,
    /// The group and all of its ancestors.
    pub groups: Box<[FacetNo]>,
    /// Only pop-ups have a closing date. Storing it here keeps [`Entry`] small.
    pub closes_on: Option<Date>,
}

impl Entry {
    pub fn kind(&self) -> Kind {
        self.shared.kind
    }

    pub fn group(&self) -> Option<&str> {
        self.shared.group.as_deref()
    }

    /// The item's group and all of its ancestors.
    pub fn group_facets(&self) -> &[FacetNo] {
        &self.shared.groups
    }

    pub(super) fn facets(&self) -> impl Iterator<Item = FacetNo> {
        self.shared.groups.iter().chain(&self.facets).copied()
    }

    pub fn id(&self) -> &str {
        &self.text[..self.id_end.into()]
    }

    pub fn title(&self) -> &str {
        &self.text[self.id_end.into()..self.title_end.into()]
    }

    pub fn url(&self) -> Option<&str> {
        Some(&self.text[self.title_end.into()..]).filter(|url| !url.is_empty())
    }

    pub fn page_url(&self) -> Option<PageUrl> {
        PageUrl::parse(self.url()?)
    }

    /// The item's `url`, or else the path of its page on this site.
    pub fn link(&self, kinds: &Kinds) -> String {
        self.url()
            .map_or_else(|| kinds.get_or_default(self.kind()).page_path(self.id()), str::to_owned)
    }

    pub fn visibility(&self) -> Visibility {
        Visibility {
            is_deleted: self.is_deleted,
            is_draft: self.is_draft,
            is_hidden: self.is_hidden,
            published_at: self.is_scheduled.then_some(self.sort_time),
            closes_on: self.shared.closes_on,
        }
    }
}
