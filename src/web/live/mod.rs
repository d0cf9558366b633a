//! Live boards on pages: rendered once on the server, then updated over `/live`. All their text is
//! translated here, so the browser needs no translations.

mod board;
mod item_stats;
mod sparklines;
mod stream;

pub use self::board::BoardRequest;
pub use self::item_stats::load_item_stats;
pub use self::stream::stream_board;
