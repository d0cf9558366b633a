//! Exports as files. The figures in them come from [`crate::history::queries`].

pub mod export;
