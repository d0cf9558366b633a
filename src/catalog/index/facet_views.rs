//! Rankings of facet values, such as the most viewed tags.

use std::cmp::Reverse;
use std::sync::Arc;

use super::entries::Snapshot;
use super::entry::Entry;
use super::facet::{Facet, FacetNo};
use super::filter::Filter;
use crate::base::name::Name;
use crate::catalog::schema::{GROUP, group};
use crate::catalog::score::Score;

/// The views of each facet value: the sum over the included items that currently have it.
pub struct FacetViews<'a>(Vec<(&'a Facet, i64)>);

impl<'a> FacetViews<'a> {
    pub fn from_scores(
        snapshot: &'a Snapshot<'_>,
        scores: &[Score],
        is_included: impl Fn(&Entry) -> bool,
    ) -> Self {
        let mut sums = vec![0; snapshot.facet_count()];
        for score in scores {
            let entry = snapshot.get(score.item).filter(|entry| is_included(entry));
            entry
                .into_iter()
                .flat_map(Entry::facets)
                .for_each(|no| sums[no.0 as usize] += score.views);
        }
        let viewed = (0..).map(FacetNo).zip(sums).filter(|&(_, views)| views > 0);
        Self(viewed.map(|(no, views)| (snapshot.facet(no), views)).collect())
    }

    /// The `count` most viewed values of the facet `name`. For groups, only the direct children of
    /// the filter's group.
    pub fn top_values(&self, name: Name, filter: &Filter, count: usize) -> Vec<(Arc<str>, i64)> {
        let is_ranked = |facet: &Facet| {
            facet.name == name
                && (name != GROUP || group::get_parent(&facet.value) == filter.group())
        };
        let values = self.0.iter().filter(|(facet, _)| is_ranked(facet));
        let mut values: Vec<_> =
            values.map(|(facet, views)| (Reverse(views), &facet.value)).collect();
        values.sort_unstable();
        values.into_iter().take(count).map(|(views, value)| (value.clone(), *views.0)).collect()
    }
}
