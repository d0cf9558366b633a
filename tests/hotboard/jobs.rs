//! Background jobs, as `/readyz` and `/metrics` report them.

use hotboard::base::error::Result;
use hotboard::base::jobs::{Job, Progress, Schedule};
use reqwest::Method;

use crate::support::{TestSite, wait_until};

struct PanickingJob;

impl Job for PanickingJob {
    async fn run(&mut self) -> Result<Progress> {
        panic!("a simulated bug");
    }
}

async fn get_metrics(site: &TestSite) -> String {
    site.request_with_key(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap()
}

#[tokio::test]
async fn a_panicking_job_is_restarted_and_fails_readiness() {
    let site = TestSite::start().await;
    site.app.jobs.spawn("faulty", Schedule::CONTINUOUS, || PanickingJob);
    wait_until("the job has panicked twice", async || {
        let metrics = get_metrics(&site).await;
        let counter = r#"hotboard_job_runs_total{name="faulty",result="panic"} "#;
        let panic_count = metrics.lines().find_map(|line| line.strip_prefix(counter));
        panic_count.unwrap().parse::<u32>().unwrap() >= 2
    })
    .await;
    assert!(site.get_readiness().await.contains("the job faulty panicked"));
    assert!(get_metrics(&site).await.contains(r#"hotboard_job_failing{name="faulty"} 1"#));
}

#[tokio::test]
async fn every_metric_has_a_help_line() {
    let metrics = get_metrics(&TestSite::start().await).await;
    let list_names = |prefix: &str| -> Vec<_> {
        metrics.lines().filter_map(|line| line.strip_prefix(prefix)?.split(' ').next()).collect()
    };
    assert!(list_names("# TYPE ").contains(&"hotboard_visits_total"));
    assert_eq!(list_names("# HELP "), list_names("# TYPE "));
}
