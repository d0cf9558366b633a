//! Detects events, and delivers an alert for each to the webhooks that subscribe to it.
//!
//! `detector` writes alerts to the `outbox` in Postgres, and `delivery` sends them from there. Every
//! instance runs both. Postgres decides which instance raises an alert, and which sends it.

mod baseline;
mod chat;
pub mod delivery;
mod detector;
mod detector_jobs;
mod event;
pub mod message;
pub mod outbox;
mod request;
pub mod webhooks;

pub use self::detector::EventDetector;
pub use self::detector_jobs::{BoardAlertJob, SpikeAlertJob};
pub use self::event::AlertEvent;
