//! The reasons for which a URL gets no item.

use crate::base::error::Result;
use crate::base::item_no::ItemNo;

/// The item for a URL, or the reason that it has none.
pub type LookupResult = Result<ItemNo, RejectionReason>;

/// Why a URL did not become an item. The Connect page shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[derive(strum::Display, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum RejectionReason {
    Outside,
    NotListed,
    Route,
    Missing,
    Private,
    LeadsOutside,
    #[strum(serialize = "noindex")]
    NoIndex,
    #[strum(serialize = "not-a-page")]
    NotAPage,
    Query,
    AnyAddress,
    Deleted,
    OtherKind,
    Failing,
    Unreachable,
    TooMany,
}
