//! `POST /api/heartbeat`: an open tab reports that its reader is present, or has left.

use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::base::domain::Kind;
use crate::base::error::Result;
use crate::counting::visitor::ClientClass;
use crate::presence::TabState;
use crate::web::http::client_ip::get_peer_ip;
use crate::web::http::counting_request::{Browser, read_counting_form};
use crate::web::http::{App, query};

#[derive(Deserialize)]
struct Heartbeat {
    kind: Kind,
    id: String,
    token: Option<String>,
    staff: Option<String>,
    /// A random id, generated when the page is opened.
    tab: u32,
    /// The sequence number of this heartbeat within its tab.
    number: u32,
    /// False once the reader has left or is idle.
    here: bool,
}

pub async fn handle_heartbeat(State(app): State<App>, request: Request) -> Result<Response> {
    let (parts, body) = request.into_parts();
    let form = read_counting_form(&app, &parts.headers, body).await?;
    let Heartbeat { kind, id, token, staff, tab, number, here } = query::parse_form(&form)?;
    let browser = Browser::new(&app, &parts, staff.as_deref());
    let client = browser.to_client_info(token.as_deref());
    let find_item = || app.catalog.find_public_item(kind, &id, app.site.clock.now());
    if let ClientClass::Reader(visitor) = app.counter.classify_client(client)?
        && let Some(item) = app.site.poller.find_or_refresh(find_item).await?
    {
        let tab = TabState { id: tab, sequence: number, is_active: here };
        app.presence.handle_heartbeat(&visitor, client.client_ip, item, tab);
    }
    // Without a proxy in between, each reader would keep a connection and its buffers open.
    let is_direct = client.client_ip.farthest_hop() == get_peer_ip(&parts).to_canonical();
    let close = is_direct.then_some([(header::CONNECTION, HeaderValue::from_static("close"))]);
    Ok((StatusCode::NO_CONTENT, close, ()).into_response())
}
