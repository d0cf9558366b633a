//! Every route of the site.

use axum::Router;
use axum::routing::{get, post};
use leptos::server_fn::ServerFn;
use tokio::net::TcpListener;

use super::api::heartbeat;
use super::http::{App, server};
use super::media::{asset_routes, covers, images};
use super::middleware::{RouteGroups, apply_middleware};
use super::server_functions::visit::{self, RecordVisit};
use super::{api, dashboard, live, pages, server_functions};

/// Serves the whole site until the instance shuts down.
pub async fn serve(listener: TcpListener, app: App) {
    server::serve(listener, build_router(app.clone()), app.closing.clone()).await;
}

fn build_router(app: App) -> Router {
    // Fails only if Leptos has an executor already.
    let _ = any_spawner::Executor::init_tokio();
    let routes = RouteGroups {
        counting: Router::new()
            .route(RecordVisit::PATH, post(visit::handle_visit))
            .route("/api/heartbeat", post(heartbeat::handle_heartbeat)),
        public: api::build_public_routes().merge(asset_routes::build_script_routes()),
        same_origin: Router::new()
            .route("/live", get(live::stream_board))
            .route("/covers/{kind}/{seed}", get(covers::serve_cover))
            .merge(asset_routes::build_file_routes())
            .merge(images::build_routes())
            .merge(server_functions::build_routes())
            .merge(api::build_same_origin_routes()),
        pages: pages::build_routes(),
        dashboard: dashboard::build_routes(),
    };
    apply_middleware(routes, &app).with_state(app)
}
