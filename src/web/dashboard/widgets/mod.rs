//! Components and tables that several dashboard pages share.

pub mod charts;
pub mod forms;
pub mod layout;
pub mod period;
pub mod ranking;
pub mod readings;
pub mod referrals;
pub mod shares;
pub mod stats;
pub mod table;
