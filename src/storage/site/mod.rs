//! The site: its stores and clock, and the site-wide data that belongs to no higher layer.

pub mod audit_log;
pub mod checks;
mod clock_sync;
mod lease_job;
mod open;
pub mod pending_uploads;
pub mod poller;
mod poller_handle;
pub mod settings;
mod state;
pub mod time_zones;

pub use self::lease_job::LeaseJob;
pub use self::state::Site;
