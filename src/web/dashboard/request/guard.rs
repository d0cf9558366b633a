//! Authentication and authorisation of dashboard requests.

use std::ops::Deref;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, header};
use axum::response::{IntoResponse, Redirect, Response};
use leptos::prelude::*;

use super::current_editor::CurrentEditor;
use crate::auth::{Role, Secret, sessions};
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::base::language::msg;
use crate::catalog::schema::Schema;
use crate::web::http::fields::Fields;
use crate::web::http::{App, client};
use crate::web::render::page::Page;

/// The minimum role of every guarded route, by path. The router adds it to each request.
#[derive(Clone, Default)]
pub struct RouteRoles(pub Arc<[(&'static str, Role)]>);

/// Extractor for a request from a signed-in editor whose role is sufficient for the route.
#[derive(Clone)]
pub struct Dashboard {
    pub app: App,
    pub page: Page,
    pub editor: String,
    pub role: Role,
    pub session: Secret,
    route_roles: RouteRoles,
}

impl Deref for Dashboard {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl Dashboard {
    pub async fn read_schema(&self, kind: Kind) -> Result<Arc<Schema>> {
        Schema::load(&self.app.site.postgres.admin, kind).await
    }

    pub async fn respond<V: IntoView + 'static>(
        &self,
        document: impl FnOnce() -> V + Send + 'static,
    ) -> Result<Response> {
        let allowed_routes =
            self.route_roles.0.iter().filter(|(_, min_role)| *min_role <= self.role);
        let current_editor = CurrentEditor {
            name: self.editor.clone(),
            role: self.role,
            form_token: self.session.form_token(),
            allowed_paths: allowed_routes.map(|(path, _)| *path).collect(),
        };
        let document = move || {
            provide_context(current_editor);
            document()
        };
        self.page.respond(document).await
    }
}

impl FromRequestParts<App> for Dashboard {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        if let Some(session) = client::read_session_secret(&parts.headers)
            && let Some((editor, role)) = sessions::find_session_editor(&app.site, &session)
                .await
                .map_err(IntoResponse::into_response)?
        {
            if parts.extensions.get().is_some_and(|min_role: &Role| role < *min_role) {
                return Err(Error::Forbidden(msg!("error-role")).into_response());
            }
            return Ok(Self {
                role,
                app: app.clone(),
                page: Page::new(app, parts.uri.clone(), &parts.headers),
                editor,
                session,
                route_roles: parts.extensions.get().cloned().unwrap_or_default(),
            });
        }
        Err(match parts.method {
            Method::GET => {
                Redirect::to(&Fields::default().with("next", &parts.uri).to_url("/editor/sign-in"))
                    .into_response()
            }
            _ => Error::Unauthorized(msg!("error-signed-out")).into_response(),
        })
    }
}

pub async fn add_privacy_headers(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}
