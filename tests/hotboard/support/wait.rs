//! Waiting with a deadline. No timeout here measures speed: each only ends a test that would hang.

use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

pub const TIMEOUT: Duration = Duration::from_secs(120);
/// The benchmarks and soaks run commands on a million items.
pub const COMMAND_TIMEOUT: Duration = Duration::from_secs(900);
const CONDITION_TIMEOUT: Duration = Duration::from_secs(60);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// Polls `condition` until it holds.
pub async fn wait_until(description: &str, condition: impl AsyncFnMut() -> bool) {
    wait_until_with_timeout(description, CONDITION_TIMEOUT, condition).await;
}

pub async fn wait_until_with_timeout(
    description: &str,
    timeout: Duration,
    mut condition: impl AsyncFnMut() -> bool,
) {
    let started = Instant::now();
    let check_description = format!("one check of whether {description}");
    // Boxed, since each layer of `async fn` would hold another copy of a large future.
    while !with_timeout(&check_description, Box::pin(condition())).await {
        assert!(
            started.elapsed() < timeout,
            "timed out after {timeout:?} waiting until {description}"
        );
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

/// Awaits `future`, and panics after [`TIMEOUT`].
pub async fn with_timeout<T>(description: &str, future: impl Future<Output = T>) -> T {
    let result = tokio::time::timeout(TIMEOUT, future).await;
    result.unwrap_or_else(|_| panic!("timed out after {TIMEOUT:?} waiting for {description}"))
}

/// For a loop that does its own work: call [`Self::check`] in each iteration.
pub struct Deadline {
    description: String,
    started: Instant,
}

impl Deadline {
    pub fn new(description: &str) -> Self {
        Self { description: description.into(), started: Instant::now() }
    }

    pub fn has_passed(&self) -> bool {
        self.started.elapsed() >= TIMEOUT
    }

    /// Panics once [`TIMEOUT`] has passed.
    #[track_caller]
    pub fn check(&self) {
        assert!(!self.has_passed(), "timed out after {TIMEOUT:?} waiting for {}", self.description);
    }
}

pub trait CommandExt {
    /// Like [`Command::output`], but kills the process and panics after [`COMMAND_TIMEOUT`].
    fn run_with_timeout(&mut self) -> Output;
}

impl CommandExt for Command {
    fn run_with_timeout(&mut self) -> Output {
        self.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = self.spawn().unwrap();
        let (pid, (sender, receiver)) = (Pid::from_child(&child), mpsc::channel());
        std::thread::spawn(move || sender.send(child.wait_with_output()));
        let Ok(output) = receiver.recv_timeout(COMMAND_TIMEOUT) else {
            let _ = kill_process(pid, Signal::KILL);
            panic!("timed out after {COMMAND_TIMEOUT:?} waiting for {self:?}");
        };
        output.unwrap()
    }
}
