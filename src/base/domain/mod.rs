//! The product's basic types, which every layer shares.

mod board_row;
mod kind;
mod visit;
mod window;

pub use self::board_row::Row;
pub use self::kind::Kind;
pub use self::visit::{Outcome, Source};
pub use self::window::Window;
