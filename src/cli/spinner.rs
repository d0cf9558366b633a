use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use parking_lot::Mutex;

use crate::import::items::Progress;

/// Shows an import's progress until it is dropped.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn start() -> Self {
        let spinner = ProgressBar::new_spinner();
        spinner.enable_steady_tick(Duration::from_millis(100));
        Self(spinner)
    }

    /// Returns a progress callback. Without a terminal, it logs at most one line per second.
    pub fn reporter(&self) -> impl Fn(Progress) + Clone + Send + use<> {
        let spinner = self.0.clone();
        let logged_at = std::sync::Arc::new(Mutex::new(Instant::now()));
        move |progress| {
            let message = match progress {
                Progress::Read { rows } => format!("read {rows} rows"),
                Progress::Saving => "saving".into(),
            };
            if spinner.is_hidden() && logged_at.lock().elapsed() > Duration::from_secs(1) {
                *logged_at.lock() = Instant::now();
                tracing::info!("{message}");
            }
            spinner.set_message(message);
        }
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
