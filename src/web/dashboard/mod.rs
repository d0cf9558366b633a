//! The dashboard. Its forms are plain POST requests, so every page works without JavaScript.
//! `request` has the extractors and form handling, `widgets` has the shared components, and every
//! other module is one page.

mod alerts;
mod changes;
mod connect;
mod import;
mod import_views;
mod item_form;
mod item_list;
mod item_report;
mod kinds;
mod overview;
mod password;
mod people;
mod referred;
mod report;
mod request;
mod settings;
mod sign_in;
mod widgets;

use axum::extract::DefaultBodyLimit;
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Router};

use self::item_list::bulk_action;
use self::item_report::{actions, merge_action};
use self::request::guard::{RouteRoles, add_privacy_headers};
use self::request::idempotency::post_idempotent;
pub(super) use self::request::params::ItemParams;
use self::request::rejection::redirect_to_page;
pub(super) use self::widgets::layout::build_item_url;
use crate::auth::Role;
use crate::web::http::App;

/// Each route with its minimum role. Every handler must take a `Dashboard` or a `PostedForm`, which
/// enforce that role. A test calls each route signed out and in every role.
pub fn build_guarded_routes() -> Vec<(&'static str, Role, MethodRouter<App>)> {
    use Role::{Editor, Owner, Viewer};
    vec![
        ("/editor", Viewer, get(overview::show_overview_page)),
        ("/editor/stream", Viewer, get(overview::stream_overview)),
        ("/editor/signed-in", Viewer, get(sign_in::check_session)),
        ("/editor/reports", Viewer, get(report::show_report_page)),
        ("/editor/referred", Viewer, get(referred::show_referred_page)),
        ("/editor/items", Viewer, get(item_list::page::show_item_list)),
        ("/editor/item", Viewer, get(item_report::page::show_item_report)),
        ("/editor/connect", Viewer, get(connect::show_connect_page)),
        ("/editor/changes", Viewer, get(changes::show_changes_page)),
        (
            "/editor/password",
            Viewer,
            post_idempotent(password::submit_password_form).get(password::show_password_page),
        ),
        (
            "/editor/edit",
            Editor,
            post_idempotent(item_form::submit_item_form).get(item_form::show_item_form),
        ),
        (
            "/editor/change-items",
            Editor,
            post_idempotent(bulk_action::submit_bulk_form)
                .get(|dashboard| redirect_to_page(item_list::page::PATH, dashboard)),
        ),
        ("/editor/hide", Editor, post_idempotent(actions::hide_item)),
        ("/editor/unhide", Editor, post_idempotent(actions::unhide_item)),
        ("/editor/discount", Editor, post_idempotent(actions::create_discount)),
        ("/editor/undo-discount", Editor, post_idempotent(actions::undo_discount)),
        (
            "/editor/merge",
            Editor,
            post_idempotent(merge_action::submit_merge_form)
                .get(|dashboard| redirect_to_page(item_report::page::PATH, dashboard)),
        ),
        ("/editor/unmerge", Editor, post_idempotent(actions::undo_merge)),
        ("/editor/keep-apart", Editor, post_idempotent(actions::dismiss_duplicate)),
        ("/editor/delete", Editor, post_idempotent(actions::delete_item)),
        (
            "/editor/import",
            Editor,
            post_idempotent(import::submit_import_form).get(import::show_import_page),
        ),
        ("/editor/import-progress", Editor, get(import::get_import_progress)),
        (
            "/editor/import-views",
            Editor,
            post_idempotent(import_views::submit_import_views_form)
                .get(import_views::show_import_views_page),
        ),
        ("/editor/undo-import", Editor, post_idempotent(import_views::undo_import)),
        (
            "/editor/kinds",
            Owner,
            post_idempotent(kinds::submit_kinds_form).get(kinds::show_kinds_page),
        ),
        (
            "/editor/alerts",
            Owner,
            post_idempotent(alerts::submit_webhook_form).get(alerts::show_alerts_page),
        ),
        (
            "/editor/settings",
            Owner,
            post_idempotent(settings::submit_settings_form).get(settings::show_settings_page),
        ),
        ("/editor/time-zone", Owner, post_idempotent(settings::submit_time_zone_form)),
        (
            "/editor/people",
            Owner,
            post_idempotent(people::submit_people_form).get(people::show_people_page),
        ),
    ]
}

pub fn build_routes() -> Router<App> {
    let open = Router::new()
        .route(
            "/editor/sign-in",
            get(sign_in::show_sign_in_page).post(sign_in::submit_sign_in_form),
        )
        .route("/editor/sign-out", post(sign_in::sign_out))
        .route(
            "/editor/welcome/{link}",
            get(sign_in::show_welcome_page).post(sign_in::submit_welcome_form),
        )
        .route("/editor/demo/{sign_in}", get(sign_in::sign_in_to_demo));
    let build_guarded_routes = build_guarded_routes();
    let route_roles =
        RouteRoles(build_guarded_routes.iter().map(|(path, role, _)| (*path, *role)).collect());
    let all = build_guarded_routes
        .into_iter()
        .fold(open, |router, (path, role, route)| router.route(path, route.layer(Extension(role))));
    // `PostedForm` enforces its own size limits.
    all.layer(DefaultBodyLimit::disable())
        .layer(Extension(route_roles))
        .layer(axum::middleware::map_response(add_privacy_headers))
}
