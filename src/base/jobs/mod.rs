//! Background jobs. Each is a type that implements [`Job`], and `app/jobs.rs` lists them all.

mod handle;
mod job;
mod runner;

pub use self::handle::JobHandle;
pub use self::job::{Job, Progress, Schedule};
pub use self::runner::JobRunner;
