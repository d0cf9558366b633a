//! Whether a repeated operation is failing.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::base::error::{Error, Result};

/// The last result of an operation. It logs the start and the end of an outage, not each attempt.
#[derive(Default)]
pub struct Health {
    is_failing: AtomicBool,
    remedy: Mutex<Option<String>>,
}

impl Health {
    pub const fn new() -> Self {
        Self { is_failing: AtomicBool::new(false), remedy: Mutex::new(None) }
    }

    pub fn record<T>(&self, operation: &str, result: Result<T>) -> Option<T> {
        let was_failing = self.is_failing.swap(result.is_err(), Ordering::Relaxed);
        match &result {
            Err(error) if !was_failing => tracing::warn!(job = operation, %error, "failing"),
            Ok(_) if was_failing => tracing::info!(job = operation, "recovered"),
            _ => {}
        }
        *self.remedy.lock() = result.as_ref().err().and_then(Error::remedy);
        result.ok()
    }

    /// What the operator must change, if that is why the operation last failed.
    pub fn remedy(&self) -> Option<String> {
        self.remedy.lock().clone()
    }

    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Ordering::Relaxed)
    }
}
