//! The counter columns of `hourly_views` and `daily_views`: one for each [`VisitResult`].
//!
//! To add a counter, add it to [`COUNTERS`], and write a migration that adds the column to both
//! tables with `DEFAULT 0` and to the view `item_counts`.

use regex::{Captures, Regex};
use strum::VariantArray;

use crate::base::domain::{Outcome, Source};
use crate::storage::codes::VisitResult::{self, NotCounted, View};

/// The length makes a new source or outcome fail to compile until it has a column.
/// `Outcome::Counted` has none: the column `views` is the sum of the sources.
pub const COUNTERS: [(&str, VisitResult); Source::VARIANTS.len() + Outcome::VARIANTS.len() - 1] = [
    ("from_board", View(Source::Board)),
    ("from_site", View(Source::Site)),
    ("from_search", View(Source::Search)),
    ("from_social", View(Source::Social)),
    ("from_other", View(Source::Other)),
    ("from_direct", View(Source::Direct)),
    ("from_mail", View(Source::Mail)),
    ("from_ai", View(Source::Ai)),
    ("duplicate", NotCounted(Outcome::Duplicate)),
    ("bot", NotCounted(Outcome::Bot)),
    ("staff", NotCounted(Outcome::Staff)),
    ("limited", NotCounted(Outcome::Limited)),
    ("unknown_item", NotCounted(Outcome::UnknownItem)),
];

/// Replaces each `{each counter: TEMPLATE}` in `sql` with a comma-separated list: `TEMPLATE` once
/// for each counter, with its name for `@column` and its result code for `@code`.
///
/// `SELECT {each counter: sum(@column)}` becomes `SELECT sum(from_board), sum(from_site), …`.
pub(super) fn expand_counters(sql: &str) -> String {
    let pattern = Regex::new(r"\{each counter: ([^}]+)\}").expect("the pattern is valid");
    let expand_list = |captures: &Captures<'_>| {
        let expand = |(column, result): (&str, VisitResult)| {
            captures[1].replace("@column", column).replace("@code", &result.code().to_string())
        };
        COUNTERS.map(expand).join(", ")
    };
    pattern.replace_all(sql, expand_list).into_owned()
}
