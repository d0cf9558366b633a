//! Builds, signs and sends the HTTP request for one alert.

use std::sync::LazyLock;
use std::time::Duration;

use reqwest::{Client, StatusCode, header, redirect};
use standardwebhooks::{HEADER_WEBHOOK_ID, HEADER_WEBHOOK_SIGNATURE, HEADER_WEBHOOK_TIMESTAMP};

use super::chat::{ChatLine, ChatService};
use super::message::AlertMessage;
use super::outbox::Alert;
use super::webhooks::Webhook;
use crate::base::clock::HOUR;
use crate::base::error::{Error, Result};
use crate::catalog::Catalog;
use crate::storage::site::Site;
use crate::storage::site::settings::SiteSettings;

const RESPONSE_TIMEOUT: Duration = Duration::from_secs(10);

static CLIENT: LazyLock<Option<Client>> = LazyLock::new(|| {
    let client = Client::builder().user_agent("Hotboard alerts").timeout(RESPONSE_TIMEOUT);
    client.redirect(redirect::Policy::none()).build().ok()
});

/// The result of one delivery attempt.
#[derive(Clone, Copy, Default)]
pub struct DeliveryResponse {
    /// `None` if the connection failed, or no response came within [`RESPONSE_TIMEOUT`].
    pub status: Option<StatusCode>,
    /// The delay in seconds that the `Retry-After` header requests, or 0.
    pub(super) retry_after: i64,
}

impl DeliveryResponse {
    pub fn is_success(self) -> bool {
        self.status.is_some_and(|status| status.is_success())
    }

    /// The value for `alerts.status`: 0 if there was no response.
    pub(super) fn status_code(self) -> Option<i16> {
        Some(self.status.map_or(0, |status| status.as_u16() as i16))
    }
}

/// Returns `None`, and sends nothing, if none of the alert's items may be announced any more.
pub(super) async fn send_alert(
    site: &Site,
    catalog: &Catalog,
    webhook: &Webhook,
    alert: &Alert,
) -> Result<Option<DeliveryResponse>> {
    let origin =
        sqlx::query_scalar!("SELECT address FROM site").fetch_one(&site.postgres.alerts).await?;
    let SiteSettings { name, language, .. } = SiteSettings::read(&site.postgres.alerts).await?;
    let (calendar, now) = (&site.calendar, site.clock.now());
    let Some(message) = AlertMessage::new(alert, catalog, &origin, now) else { return Ok(None) };

    let (chat, mut url) = (ChatService::from_url(&webhook.url), webhook.url.clone());
    let body = chat.map_or_else(
        || message.to_json(calendar),
        |chat| {
            let lines = message.items.iter().map(|item| ChatLine {
                title: item.title.clone(),
                link: message.build_link(item, calendar),
                detail: message.format_detail(item, language),
            });
            chat.build_body(
                &format!("{name} · {}", message.format_heading(language, calendar)),
                &lines.collect::<Vec<_>>(),
            )
        },
    );
    if chat == Some(ChatService::Discord) && !url.query_pairs().any(|(name, _)| name == "wait") {
        // Otherwise Discord reports success even for a message that it then fails to save.
        url.query_pairs_mut().append_pair("wait", "true");
    }

    let body = body.to_string();
    let signature = standardwebhooks::Webhook::new(&webhook.secret)
        .and_then(|signer| signer.sign(&alert.id, now, body.as_bytes()));
    let client =
        CLIENT.as_ref().ok_or_else(|| Error::Setup("cannot set up TLS for alerts".into()))?;
    let request = client
        .post(url)
        .header(header::CONTENT_TYPE, "application/json")
        .header(HEADER_WEBHOOK_ID, &alert.id)
        .header(HEADER_WEBHOOK_TIMESTAMP, now)
        .header(HEADER_WEBHOOK_SIGNATURE, signature.map_err(std::io::Error::other)?);
    Ok(Some(
        request
            .body(body)
            .send()
            .await
            .map(|response| parse_response(&response))
            .unwrap_or_default(),
    ))
}

fn parse_response(response: &reqwest::Response) -> DeliveryResponse {
    let requested_seconds = response
        .headers()
        .get(header::RETRY_AFTER)
        .and_then(|value| value.to_str().ok()?.parse::<f64>().ok());
    // One second is added, since the site's clock is truncated to whole seconds.
    let retry_after =
        requested_seconds.map_or(0, |seconds| (seconds.ceil() as i64).clamp(0, HOUR) + 1);
    DeliveryResponse { status: Some(response.status()), retry_after }
}
