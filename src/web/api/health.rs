//! `/healthz`, `/readyz` and `/metrics`.

use std::time::Duration;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;

use crate::base::telemetry;
use crate::web::http::App;
use crate::web::http::api_key::ReadKey;
use crate::web::http::problem::Problem;

const MAX_LAG: Duration = Duration::from_secs(60);

pub async fn check_liveness() -> &'static str {
    "ok\n"
}

pub async fn check_readiness(State(app): State<App>) -> Result<&'static str, Problem> {
    // A full disk is reported alone, because it is the cause of any store failures.
    if let Some(embedded) = &app.site.embedded
        && let Err(error) = embedded.check_disk()
        && let Some(cause) = error.remedy()
    {
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, cause));
    }
    let counting_remedy = app.signals.shards.iter().find_map(|shard| shard.counting.remedy());
    let lag = app.archiver.lag();
    let causes = [
        (
            app.site.poller.is_unavailable(),
            "Postgres is not reachable: counting goes on, and the log is saved when it returns"
                .into(),
        ),
        (!app.signals.can_read_redis(), "Redis is not reachable".into()),
        (
            !app.signals.can_count(),
            counting_remedy.unwrap_or_else(|| {
                "Redis does not take visits: it is down, hanging or out of memory".into()
            }),
        ),
        (lag > MAX_LAG, format!("the archiver is {} seconds behind", lag.as_secs())),
    ];
    let causes = causes.into_iter().filter_map(|(is_failing, cause)| is_failing.then_some(cause));
    let causes: Vec<String> = causes.chain(app.jobs.list_problems()).collect();
    match causes.is_empty() {
        true => Ok("ready\n"),
        false => Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, causes.join("; "))),
    }
}

pub async fn render_metrics(State(app): State<App>, _: ReadKey) -> impl IntoResponse {
    metrics::gauge!("hotboard_archiver_lag_seconds").set(app.archiver.lag());
    metrics::gauge!("hotboard_readers").set(app.presence.readers().total as f64);
    metrics::gauge!("hotboard_open_streams").set(app.streams.open_count() as f64);
    for (name, is_failing) in app.jobs.list_failures() {
        metrics::gauge!("hotboard_job_failing", "name" => name).set(u8::from(is_failing));
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], telemetry::render_metrics())
}
