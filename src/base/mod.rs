//! Types and utilities that every layer may import. None of them connects to a store.

pub mod batch_loader;
pub mod cache;
pub mod calendar;
pub mod clock;
pub mod domain;
pub mod error;
pub mod health;
pub mod ip;
pub mod item_no;
pub mod jobs;
pub mod language;
pub mod name;
pub mod referral;
pub mod signals;
pub mod spreadsheet;
pub mod tasks;
pub mod telemetry;
pub mod timeout;
pub mod variants;
pub mod workers;
