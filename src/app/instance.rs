//! One running Hotboard: its components, and how they start and stop.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use url::Url;

use crate::alerts::EventDetector;
use crate::auth::{Credentials, SignInThrottle};
use crate::base::batch_loader::BatchLoader;
use crate::base::domain::Window;
use crate::base::error::Result;
use crate::base::item_no::ItemNo;
use crate::base::jobs::{Job, JobRunner};
use crate::base::signals::Signals;
use crate::base::tasks::Tasks;
use crate::base::telemetry;
use crate::base::timeout::with_timeout;
use crate::catalog::index::Filter;
use crate::catalog::lists::Lists;
use crate::catalog::{Catalog, ItemLoader};
use crate::counting::days::{self, CountingDays, RepeatWindow};
use crate::counting::platform::Platform;
use crate::counting::proxies::TrustedProxies;
use crate::counting::{Counter, CountingSettings};
use crate::discovery::Discovery;
use crate::discovery::pages::Prefix;
use crate::history::archiver;
use crate::history::archiver::Archiver;
use crate::presence::Presence;
use crate::ranking::reader::boards::Boards;
use crate::ranking::reader::facets::FacetRankings;
use crate::ranking::reader::period::Period;
use crate::ranking::reader::totals;
use crate::ranking::writer::ranker;
use crate::storage::site::poller::{Polled, PollerJob};
use crate::storage::site::settings::{AccessLevel, CurrentSettings, SiteSettings};
use crate::storage::site::{Site, settings};

#[derive(Clone, Debug)]
pub struct Settings {
    pub public_url: Option<Url>,
    /// These three are stored with the site, and `None` keeps what it has.
    pub repeat_window: Option<RepeatWindow>,
    pub site_name: Option<String>,
    pub public: Option<AccessLevel>,
    pub trusted_proxies: TrustedProxies,
    pub platform: Platform,
    /// Origins as browsers write them, or `*`.
    pub allowed_origins: Vec<String>,
    pub discover: Vec<Prefix>,
    pub feeds: Vec<Url>,
    pub counting: CountingSettings,
}

impl Settings {
    /// The other sites whose pages may count visits.
    pub fn origins(&self) -> impl Iterator<Item = &str> {
        self.allowed_origins
            .iter()
            .map(String::as_str)
            .chain(self.discover.iter().map(Prefix::origin))
    }
}

pub struct Instance {
    pub settings: Settings,
    pub site: Arc<Site>,
    pub site_settings: Arc<CurrentSettings>,
    pub catalog: Arc<Catalog>,
    pub credentials: Arc<Credentials>,
    pub days: Arc<CountingDays>,
    pub signals: Arc<Signals>,
    pub counter: Arc<Counter>,
    pub presence: Arc<Presence>,
    pub boards: Arc<Boards>,
    pub facets: Arc<FacetRankings>,
    pub items: ItemLoader,
    pub totals: BatchLoader<ItemNo, i64>,
    pub archiver: Arc<Archiver>,
    pub lists: Arc<Lists>,
    pub discovery: Arc<Discovery>,
    pub alert_detector: EventDetector,
    pub throttle: SignInThrottle,
    /// Cancelled when the instance should take no more requests.
    pub closing: CancellationToken,
    pub tasks: Tasks,
    pub jobs: JobRunner,
}

impl Instance {
    /// Loads the in-memory copies and creates the components. It starts no job.
    pub(super) async fn load(site: Arc<Site>, settings: Settings) -> Result<Self> {
        telemetry::install_recorder();
        if let Some(window) = settings.repeat_window {
            days::set_repeat_window(&site, window).await?;
        }
        let flags = |stored: &mut SiteSettings| {
            stored.name = settings.site_name.clone().unwrap_or(stored.name.clone());
            stored.public = settings.public.unwrap_or(stored.public);
        };
        settings::update_settings(&site, None, flags).await?;
        let site_settings = CurrentSettings::load(&site).await?;
        let (tasks, closing) = (Tasks::default(), CancellationToken::new());
        let catalog = Arc::new(Catalog::default());
        let (credentials, days) =
            (Arc::new(Credentials::default()), Arc::new(CountingDays::default()));
        site.lease.renew(&site.postgres.polling, &site.shards[0]).await?;
        // A lost store brings a new generation, and that a second load of the catalogue unless it
        // is noticed first. The archiver reports any failure soon enough.
        let _ = with_timeout(
            "saving the visit log at the start",
            Duration::from_secs(2),
            archiver::archive_all_shards(&site),
        )
        .await;
        let signals = Arc::new(Signals::new(site.shards.len()));
        let discovery =
            Discovery::new(&site, &catalog, &settings.discover, &settings.feeds, &tasks);
        let presence = Presence::new(&site, &days, &signals, settings.counting.ip_limit);
        let boards = Boards::new(&site, &catalog, &signals, &presence);
        let instance = Self {
            counter: Counter::new(
                &site,
                (&catalog, &discovery),
                &days,
                &signals,
                settings.counting.clone(),
            ),
            facets: FacetRankings::new(&site, &catalog, &boards.historical, &presence),
            totals: totals::create_loader(&site, &boards),
            alert_detector: EventDetector {
                site: site.clone(),
                catalog: catalog.clone(),
                boards: boards.clone(),
                delivery_job: Arc::default(),
            },
            boards,
            presence,
            items: ItemLoader::new(&site, &catalog),
            archiver: Arc::default(),
            lists: Lists::new(site.clone(), catalog.clone()),
            throttle: SignInThrottle::default(),
            jobs: JobRunner::new(tasks.clone()),
            discovery,
            settings,
            site,
            site_settings,
            catalog,
            credentials,
            days,
            signals,
            closing,
            tasks,
        };
        instance.create_poller_job().run().await?;
        Ok(instance)
    }

    pub(super) fn create_poller_job(&self) -> PollerJob {
        let copies: [Arc<dyn Polled>; _] = [
            self.site_settings.clone(),
            self.days.clone(),
            self.credentials.clone(),
            self.catalog.clone(),
        ];
        PollerJob { site: self.site.clone(), copies: copies.into() }
    }

    /// Prepares what the first readers will need. The jobs must be running.
    pub(super) async fn warm_up(&self) {
        self.tasks.spawn(self.lists.clone().warm_up());
        self.tasks.spawn(prepare_search(self.boards.clone(), self.lists.clone()));
        // A short wait spares a small site's first reader a stale board. A large site goes on
        // rebuilding while it serves.
        if let Err(error) =
            with_timeout("updating the rankings", Duration::from_secs(2), self.catch_up_rankings())
                .await
        {
            tracing::info!(%error, "serving before the rankings have caught up");
        }
    }

    pub async fn catch_up_rankings(&self) -> Result<()> {
        ranker::catch_up_rankings(&self.site, &self.catalog, &self.signals).await
    }

    /// Waits briefly for an edit to reach the rankings, so that the editor's next page shows it.
    pub async fn show_edits(&self) {
        if let Err(error) =
            with_timeout("updating the rankings", Duration::from_secs(1), self.catch_up_rankings())
                .await
        {
            tracing::info!(%error, "an edit has not reached the rankings yet");
        }
    }

    /// Stops the tasks and saves the log. What cannot be saved now stays in the log.
    pub async fn stop(&self) {
        self.closing.cancel();
        self.tasks.stop().await;
        let saved =
            with_timeout("saving the visit log at shutdown", Duration::from_secs(2), async {
                self.counter.flush_tallies().await;
                archiver::archive_all_shards(&self.site).await?;
                self.presence.save_stats().await?;
                self.site.lease.release(&self.site.shards[0]).await
            });
        if let Err(error) = saved.await {
            tracing::warn!(%error, "the log is kept for the next start");
        }
    }
}

/// Reading a large site's texts takes seconds of processor time, which its rankings need first.
async fn prepare_search(boards: Arc<Boards>, lists: Arc<Lists>) {
    while boards.read_scores(Period::Current(Window::All), &Filter::default()).await.is_err() {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    lists.search_indexer.request_update();
}
