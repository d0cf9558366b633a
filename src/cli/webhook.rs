use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::actor::ACTOR;
use super::output::print_line;
use super::storage::StorageArgs;
use crate::alerts::webhooks::{self, DEFAULT_HOUR, Subscription, Webhook};
use crate::alerts::{AlertEvent, delivery};
use crate::app::load_catalog_replica;
use crate::base::domain::Kind;
use crate::base::error::{Error, Result};
use crate::catalog::Catalog;
use crate::catalog::index::{Facet, Filter};
use crate::storage::site::Site;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a webhook, and print its signing secret
    Add {
        /// The URL of your own receiver, or of a Slack or Discord incoming webhook
        url: String,
        /// The events to send, comma-separated
        #[arg(long, value_delimiter = ',', default_value = "rising,spike,leader,daily",
              value_parser = PossibleValuesParser::new(AlertEvent::SUBSCRIBABLE.map(|event| event.into_str())).try_map(|text| text.parse::<AlertEvent>()))]
        event: Vec<AlertEvent>,
        /// The hour of the day at which `daily` is sent, in the site's time zone
        #[arg(long, default_value_t = DEFAULT_HOUR, value_parser = clap::value_parser!(i8).range(0..24))]
        hour: i8,
        /// Only items of this kind
        #[arg(long)]
        kind: Option<Kind>,
        /// Only items in this group or its subgroups
        #[arg(long)]
        group: Option<String>,
        /// Only items with this value, such as tags:food; may be repeated
        #[arg(long, value_name = "NAME:VALUE")]
        facet: Vec<String>,
    },
    /// List each webhook's number, host, events and filter, and any reason why it receives no
    /// alerts
    List,
    /// Send a test event; exit 0 if the receiver accepts it and the filter matches an item
    Test {
        /// The webhook's number or URL
        webhook: String,
    },
    /// Resume a paused webhook
    Resume {
        /// The webhook's number or URL
        webhook: String,
    },
    /// Remove a webhook
    Remove {
        /// The webhook's number or URL
        webhook: String,
    },
}

pub async fn run(command: Command, storage: &StorageArgs) -> Result<()> {
    let site = storage.open().await?;
    match command {
        Command::Add { url, event, hour, kind, group, facet } => {
            let filter = Filter::from_kind(kind).with_group(group.as_deref())?;
            let filter = facet
                .iter()
                .try_fold(filter, |filter, text| filter.with_facet(Facet::parse(text)?))?;
            let webhook = webhooks::add_webhook(
                &site,
                ACTOR,
                &url,
                Subscription { events: event, filter, hour },
            )
            .await?;
            tracing::info!("added webhook {}", webhook.name());
            let catalog = load_catalog(&site, std::slice::from_ref(&webhook)).await?;
            if webhook.subscription.excludes_all_items(&catalog, site.clock.now()).await? {
                let filter = webhook.subscription.list_filter_terms().join(", ");
                tracing::warn!("no item matches {filter}, so this webhook gets no alerts");
            }
            print_line(webhook.secret)
        }
        Command::List => {
            let webhooks = webhooks::list_webhooks(&site.postgres.admin).await?;
            let catalog = load_catalog(&site, &webhooks).await?;
            for webhook in &webhooks {
                let is_unmatched =
                    webhook.subscription.excludes_all_items(&catalog, site.clock.now()).await?;
                print_line(format_row(webhook, is_unmatched))?;
            }
            Ok(())
        }
        Command::Resume { webhook } => {
            webhooks::resume_webhook(&site, ACTOR, &webhooks::find_webhook(&site, &webhook).await?)
                .await
        }
        Command::Test { webhook } => {
            let webhook = webhooks::find_webhook(&site, &webhook).await?;
            let catalog = load_catalog(&site, std::slice::from_ref(&webhook)).await?;
            let reply = delivery::send_test_alert(&site, &catalog, &webhook).await?;
            match reply.status {
                Some(status) if reply.is_success() => {
                    print_line(format!("The receiver answered {status}."))
                }
                Some(status) => Err(Error::Setup(format!("the receiver answered {status}"))),
                None => {
                    Err(Error::Unavailable("the receiver is unreachable, or the request timed out"))
                }
            }
        }
        Command::Remove { webhook } => {
            webhooks::remove_webhook(&site, ACTOR, &webhooks::find_webhook(&site, &webhook).await?)
                .await
        }
    }
}

/// The catalogue is only needed to check filters, so it stays empty if none of `webhooks` has one.
async fn load_catalog(site: &Arc<Site>, webhooks: &[Webhook]) -> Result<Arc<Catalog>> {
    if webhooks.iter().all(|webhook| webhook.subscription.filter == Filter::default()) {
        return Ok(Arc::default());
    }
    load_catalog_replica(site).await
}

/// Tab-separated. A fifth column says why the webhook gets no alerts, if so.
fn format_row(webhook: &Webhook, is_unmatched: bool) -> String {
    let events = webhook.subscription.events.iter().map(|&event| match event {
        AlertEvent::Daily => format!("daily at {:02}:00", webhook.subscription.hour),
        _ => event.to_string(),
    });
    let mut columns = vec![
        webhook.no.to_string(),
        webhook.url.host_str().unwrap_or_default().into(),
        events.collect::<Vec<_>>().join(", "),
        webhook.subscription.list_filter_terms().join(", "),
    ];
    match webhook.pause_reason {
        Some(reason) => columns.push(reason.describe().to_string()),
        None if is_unmatched => columns.push("no item matches its filter".into()),
        None => {}
    }
    columns.join("\t")
}
