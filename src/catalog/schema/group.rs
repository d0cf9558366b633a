//! Hierarchical groups, such as `Seoul > Mapo > Yeonnam`. A group includes its descendants.

use std::borrow::Cow;

pub const SEPARATOR: &str = " > ";

/// Removes empty levels, and extra spaces around separators.
pub fn normalize_path(group: Cow<'_, str>) -> Cow<'_, str> {
    if !group.contains('>') {
        return group;
    }
    let padded = format!(" {group} ").replace(SEPARATOR, "  >  ");
    let levels = padded.split(SEPARATOR).map(str::trim).filter(|level| !["", ">"].contains(level));
    levels.collect::<Vec<_>>().join(SEPARATOR).into()
}

/// Yields the full path of each ancestor of `group`, root first, and then `group` itself.
pub fn list_ancestors_and_self(group: &str) -> impl Iterator<Item = &str> {
    group.match_indices(SEPARATOR).map(|(end, _)| &group[..end]).chain([group])
}

pub fn get_parent(group: &str) -> Option<&str> {
    group.rsplit_once(SEPARATOR).map(|(parent, _)| parent)
}

/// Formats the last `level_count` levels of `group` for display.
pub fn format_last_levels(group: &str, level_count: usize) -> String {
    let levels: Vec<_> = group.split(SEPARATOR).collect();
    levels[levels.len().saturating_sub(level_count)..].join(" › ")
}
