//! Runs jobs on their schedules, restarts those that panic, and reports their health.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use parking_lot::Mutex;

use super::handle::JobHandle;
use super::job::{Job, Progress, Schedule};
use crate::base::error::Error;
use crate::base::tasks::Tasks;

/// Keeps a job that always panics from using a whole core.
const RESTART_DELAY: Duration = Duration::from_secs(1);
/// How long `/readyz` reports a panic, so that a probe sees one between two restarts.
const PANIC_REPORT_PERIOD: Duration = Duration::from_secs(60);
/// The longest delay while a job fails `/readyz`, so that the operator's fix is noticed soon.
const MAX_DELAY_WITH_REMEDY: Duration = Duration::from_secs(5);

pub struct JobRunner {
    tasks: Tasks,
    jobs: Mutex<Vec<Arc<RunningJob>>>,
}

struct RunningJob {
    name: &'static str,
    schedule: Schedule,
    handle: Arc<JobHandle>,
    last_panic: Mutex<Option<Instant>>,
    ok_runs: metrics::Counter,
    failed_runs: metrics::Counter,
    panicked_runs: metrics::Counter,
}

impl JobRunner {
    /// The jobs stop with `tasks`.
    pub fn new(tasks: Tasks) -> Self {
        Self { tasks, jobs: Mutex::default() }
    }

    /// Starts the job that `create_job` returns. After a panic, the job is dropped and created
    /// again, so no half-updated state survives. Jobs may share a `name`, as those of shards do.
    pub fn spawn<J: Job>(
        &self,
        name: &'static str,
        schedule: Schedule,
        create_job: impl Fn() -> J + Send + 'static,
    ) {
        let mut job = create_job();
        let running = Arc::new(RunningJob::new(name, schedule, job.handle().unwrap_or_default()));
        self.jobs.lock().push(running.clone());
        self.tasks.spawn(async move {
            loop {
                if let Err(payload) = AssertUnwindSafe(running.repeat(job)).catch_unwind().await {
                    running.record_panic(&*payload);
                }
                tokio::time::sleep(RESTART_DELAY).await;
                job = create_job();
            }
        });
    }

    /// The handle of the first job with this `name`.
    pub fn get_handle(&self, name: &str) -> Option<Arc<JobHandle>> {
        self.jobs.lock().iter().find(|job| job.name == name).map(|job| job.handle.clone())
    }

    /// What needs an operator: recent panics, and failures that have a remedy. Each is listed once.
    pub fn list_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        for problem in self.jobs.lock().iter().filter_map(|job| job.get_problem()) {
            if !problems.contains(&problem) {
                problems.push(problem);
            }
        }
        problems
    }

    /// For each name, whether the last run of any job of that name failed.
    pub fn list_failures(&self) -> BTreeMap<&'static str, bool> {
        let mut failures = BTreeMap::new();
        for job in self.jobs.lock().iter() {
            *failures.entry(job.name).or_default() |= job.handle.health.is_failing();
        }
        failures
    }
}

impl RunningJob {
    fn new(name: &'static str, schedule: Schedule, handle: Arc<JobHandle>) -> Self {
        let get_counter = |result: &'static str| metrics::counter!("hotboard_job_runs_total", "name" => name, "result" => result);
        Self {
            name,
            schedule,
            handle,
            last_panic: Mutex::default(),
            ok_runs: get_counter("ok"),
            failed_runs: get_counter("error"),
            panicked_runs: get_counter("panic"),
        }
    }

    /// Ends only by a panic.
    async fn repeat(&self, mut job: impl Job) {
        let Schedule { interval, runs_at_start } = self.schedule;
        if !runs_at_start {
            self.wait(job.get_delay(interval, Duration::ZERO)).await;
        }
        loop {
            let (run_number, started_at) = (self.handle.start_run(), Instant::now());
            let result = job.run().await;
            if result.is_ok() { &self.ok_runs } else { &self.failed_runs }.increment(1);
            let progress = self.handle.health.record(self.name, result);
            self.handle.finish_run(run_number);
            if progress != Some(Progress::HasMore) {
                self.wait(job.get_delay(interval, started_at.elapsed())).await;
            }
            // A run that never waits must still yield to other tasks, and to cancellation.
            tokio::task::consume_budget().await;
        }
    }

    async fn wait(&self, delay: RangeInclusive<Duration>) {
        let (min_delay, mut max_delay) = delay.into_inner();
        if self.handle.health.remedy().is_some() {
            max_delay = max_delay.min(MAX_DELAY_WITH_REMEDY);
        }
        // Even a timer of zero waits for the next millisecond.
        if !min_delay.is_zero() {
            tokio::time::sleep(min_delay).await;
        }
        if max_delay > min_delay {
            self.handle.wait_for_trigger(max_delay - min_delay).await;
        }
    }

    fn record_panic(&self, payload: &(dyn Any + Send)) {
        let cause = payload.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown");
        tracing::error!(job = self.name, cause, "a job panicked, and will be restarted");
        self.panicked_runs.increment(1);
        *self.last_panic.lock() = Some(Instant::now());
        self.handle.health.record::<()>(self.name, Err(Error::Unavailable("the job panicked")));
    }

    fn get_problem(&self) -> Option<String> {
        let last_panic = *self.last_panic.lock();
        if last_panic.is_some_and(|panicked_at| panicked_at.elapsed() < PANIC_REPORT_PERIOD) {
            return Some(format!("the job {} panicked: the log output has the cause", self.name));
        }
        self.handle.health.remedy()
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;
    use crate::base::error::Result;

    const TIMEOUT: Duration = Duration::from_secs(30);
    /// No test waits for this interval.
    const HOURLY: Schedule = Schedule::now_and_every(Duration::from_secs(3600));

    /// Takes the result of each run from `script`, which gets the number of earlier runs.
    #[derive(Clone)]
    struct ScriptedJob {
        script: fn(usize) -> Result<Progress>,
        handle: Arc<JobHandle>,
        total_run_count: Arc<Mutex<usize>>,
        /// The runs of this value, which a restart resets.
        own_run_count: usize,
        started_runs: mpsc::UnboundedSender<usize>,
    }

    impl Job for ScriptedJob {
        async fn run(&mut self) -> Result<Progress> {
            self.own_run_count += 1;
            self.started_runs.send(self.own_run_count).unwrap();
            *self.total_run_count.lock() += 1;
            let run_index = *self.total_run_count.lock() - 1;
            (self.script)(run_index)
        }

        fn handle(&self) -> Option<Arc<JobHandle>> {
            Some(self.handle.clone())
        }
    }

    struct Fixture {
        runner: JobRunner,
        handle: Arc<JobHandle>,
        started_runs: mpsc::UnboundedReceiver<usize>,
    }

    impl Fixture {
        fn start(schedule: Schedule, script: fn(usize) -> Result<Progress>) -> Self {
            let (sender, started_runs) = mpsc::unbounded_channel();
            let (runner, handle) = (JobRunner::new(Tasks::default()), Arc::<JobHandle>::default());
            let job = ScriptedJob {
                script,
                handle: handle.clone(),
                total_run_count: Arc::default(),
                own_run_count: 0,
                started_runs: sender,
            };
            runner.spawn("scripted", schedule, move || job.clone());
            Self { runner, handle, started_runs }
        }

        /// Returns `own_run_count`. The runtime has one thread, so the run has ended too.
        async fn wait_for_run(&mut self) -> usize {
            tokio::time::timeout(TIMEOUT, self.started_runs.recv()).await.unwrap().unwrap()
        }
    }

    #[tokio::test]
    async fn a_job_repeats_after_its_interval() {
        let schedule = Schedule::every(Duration::from_millis(1));
        let mut fixture = Fixture::start(schedule, |_| Ok(Progress::Done));
        assert_eq!([fixture.wait_for_run().await, fixture.wait_for_run().await], [1, 2]);
    }

    #[tokio::test]
    async fn a_job_that_has_more_runs_again_without_a_delay() {
        let mut fixture =
            Fixture::start(HOURLY, |run_index| Ok(Progress::from_has_more(run_index == 0)));
        assert_eq!([fixture.wait_for_run().await, fixture.wait_for_run().await], [1, 2]);
        assert!(fixture.started_runs.is_empty());
    }

    #[tokio::test]
    async fn a_trigger_starts_a_run_before_the_interval_ends() {
        let mut fixture = Fixture::start(HOURLY, |_| Ok(Progress::Done));
        fixture.wait_for_run().await;
        tokio::time::timeout(TIMEOUT, fixture.handle.trigger_and_wait()).await.unwrap();
        assert_eq!(fixture.started_runs.try_recv(), Ok(2));
    }

    #[tokio::test]
    async fn a_job_that_panics_is_reported_and_restarts_with_new_state() {
        let mut fixture = Fixture::start(HOURLY, |run_index| {
            assert_ne!(run_index, 0, "a bug");
            Ok(Progress::Done)
        });
        fixture.wait_for_run().await;
        assert!(fixture.runner.list_failures()["scripted"]);

        assert_eq!(fixture.wait_for_run().await, 1);
        assert!(!fixture.runner.list_failures()["scripted"]);
        assert!(fixture.runner.list_problems()[0].starts_with("the job scripted panicked"));
    }

    #[tokio::test]
    async fn only_a_failure_with_a_remedy_is_a_problem() {
        let mut fixture = Fixture::start(HOURLY, |run_index| match run_index {
            0 => Err(Error::Unavailable("Redis is down")),
            _ => Err(Error::Setup("free some disk space".into())),
        });
        fixture.wait_for_run().await;
        assert_eq!(fixture.runner.list_problems(), [""; 0]);
        fixture.handle.trigger();
        fixture.wait_for_run().await;
        assert_eq!(fixture.runner.list_problems(), ["free some disk space"]);
    }

    #[tokio::test]
    async fn a_failure_with_a_remedy_is_retried_before_the_interval_ends() {
        let mut fixture = Fixture::start(HOURLY, |run_index| match run_index {
            0 => Err(Error::Setup("free some disk space".into())),
            _ => Ok(Progress::Done),
        });
        assert_eq!([fixture.wait_for_run().await, fixture.wait_for_run().await], [1, 2]);
        assert_eq!(fixture.runner.list_problems(), [""; 0]);
    }
}
