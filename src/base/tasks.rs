//! The tasks of one instance, which all stop together.

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stop_token: CancellationToken,
}

impl Tasks {
    /// Runs `task` once, until it ends or until [`Self::stop`], which may drop it at any await.
    /// Work that repeats is a [`Job`](super::jobs::Job), which is restarted after a panic.
    pub fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tracker.spawn(self.stop_token.clone().run_until_cancelled_owned(task));
    }

    pub async fn stop(&self) {
        self.stop_token.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}
