//! A Hotboard inside the test's process, with a clock that the test moves.

use std::cell::RefCell;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use hotboard::app::{Instance, Settings};
use hotboard::audit;
use hotboard::auth::{KeyScope, Secret, api_keys};
use hotboard::base::clock::{Clock, MonotonicClock, Time};
use hotboard::counting::CountingSettings;
use hotboard::counting::proxies::TrustedProxies;
use hotboard::history::archiver;
use hotboard::storage::StorageSettings;
use hotboard::storage::site::Site;
use hotboard::web::http::{App, WebState, server};
use redis::FromRedisValue;
use strum::VariantArray;
use tempfile::TempDir;

use super::{Client, wait_for_refresh, wait_until, with_timeout};

thread_local! {
    /// The embedded stores stop with the test's runtime, so their directories must outlive it.
    static DATA_DIRECTORIES: RefCell<Vec<TempDir>> = RefCell::default();
}

pub fn parse_time(time: &str) -> Time {
    time.parse::<jiff::Timestamp>().unwrap().as_second()
}

#[derive(Clone)]
pub struct SiteConfig {
    pub zone: &'static str,
    pub settings: Settings,
    pub storage: StorageSettings,
    pub time: Arc<AtomicI64>,
    /// If set, `time` is unused, and the clock is the machine's plus this many seconds.
    pub clock_error: Option<Arc<AtomicI64>>,
}

impl Default for SiteConfig {
    fn default() -> Self {
        let directory = TempDir::new().unwrap();
        let data_dir = directory.path().into();
        DATA_DIRECTORIES.with_borrow_mut(|directories| directories.push(directory));
        Self {
            zone: "UTC",
            settings: Settings {
                public_url: None,
                repeat_window: None,
                site_name: None,
                public: None,
                trusted_proxies: TrustedProxies::DEFAULT.parse().unwrap(),
                platform: Default::default(),
                allowed_origins: Vec::new(),
                discover: Vec::new(),
                feeds: Vec::new(),
                counting: CountingSettings {
                    staff_ranges: Default::default(),
                    ip_limit: 200,
                    is_cookieless: false,
                },
            },
            storage: StorageSettings {
                database_url: None,
                redis_url: None,
                redis_ca_file: None,
                data_dir,
                key_prefix: "hotboard".into(),
                allow_volatile_redis: false,
            },
            time: Arc::new(parse_time("2027-03-10T12:30:00Z").into()),
            clock_error: None,
        }
    }
}

impl SiteConfig {
    pub async fn open(&self) -> hotboard::base::error::Result<Arc<Site>> {
        let clock = match self.clock_error.clone() {
            Some(error) => Clock::Monotonic(MonotonicClock::new(error).into()),
            None => Clock::Manual(self.time.clone()),
        };
        Site::open(&self.storage, Some(self.zone), clock).await
    }

    pub async fn start(self) -> TestSite {
        let instance = Instance::start(self.open().await.unwrap(), self.settings.clone()).await;
        let app = WebState::new(instance.unwrap());
        let listener = server::bind_listener("127.0.0.1:0".parse().unwrap()).unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(hotboard::web::router::serve(listener, app.clone()));
        let (name, key) = (format!("test {}", rand::random::<u32>()), Secret::generate());
        api_keys::create_key(&app.site, "test", &name, KeyScope::VARIANTS, &key).await.unwrap();
        wait_for_refresh(&app.site).await;
        TestSite {
            client: Client::new(format!("http://{address}"), key.expose().into()),
            app,
            config: self,
        }
    }
}

pub struct TestSite {
    pub client: Client,
    pub app: App,
    pub config: SiteConfig,
}

impl Deref for TestSite {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl TestSite {
    pub async fn start() -> Self {
        SiteConfig::default().start().await
    }

    pub async fn start_with(configure: impl FnOnce(&mut SiteConfig)) -> Self {
        let mut config = SiteConfig::default();
        configure(&mut config);
        config.start().await
    }

    pub async fn start_in_zone(zone: &'static str, time: &str) -> Self {
        Self::start_with(|config| {
            (config.zone, config.time) = (zone, Arc::new(parse_time(time).into()))
        })
        .await
    }

    /// A second instance on the same stores and clock.
    pub async fn start_another(&self, configure: impl FnOnce(&mut SiteConfig)) -> Self {
        let mut config = self.config.clone();
        configure(&mut config);
        config.start().await
    }

    pub fn now(&self) -> Time {
        self.app.site.clock.now()
    }

    pub async fn set_time(&self, time: Time) {
        self.config.time.store(time, Ordering::Relaxed);
        wait_for_refresh(&self.app.site).await;
    }

    pub async fn advance_clock(&self, seconds: i64) {
        self.set_time(self.now() + seconds).await;
    }

    /// Triggers the background job with this `name`, and waits for a run that starts after this call.
    pub async fn run_job(&self, name: &str) {
        let handle = self.app.jobs.get_handle(name).unwrap_or_else(|| panic!("no job {name:?}"));
        with_timeout(&format!("a run of the job {name}"), handle.trigger_and_wait()).await;
    }

    /// Flushes, ranks and archives every visit, as the background jobs would within a few seconds.
    pub async fn process_visits(&self) {
        self.app.counter.flush_tallies().await;
        let is_ranked = async || self.app.catch_up_rankings().await.is_ok();
        wait_until("the log is ranked", is_ranked).await;
        archiver::archive_all_shards(&self.app.site).await.unwrap();
        wait_until("what was saved is ranked", is_ranked).await;
    }

    pub async fn get_processed_board(&self, query: &str) -> Vec<(String, i64)> {
        self.process_visits().await;
        self.get_board(query).await
    }

    pub async fn list_audit_differences(&self) -> Vec<String> {
        audit::run_audit(&self.app.site, &self.app.catalog).await.unwrap().differences
    }

    pub async fn assert_audit_agrees(&self) {
        assert_eq!(self.list_audit_differences().await, [""; 0]);
    }

    /// The start and the views of each row of a table of views, over all items.
    pub async fn list_saved_views(&self, table: &str) -> Vec<(Time, i64)> {
        let sql = format!(
            "SELECT at, sum(views)::bigint FROM {table} WHERE views > 0 GROUP BY 1 ORDER BY 1"
        );
        sqlx::query_as(sqlx::AssertSqlSafe(sql))
            .fetch_all(&self.app.site.postgres.admin)
            .await
            .unwrap()
    }

    pub async fn count_saved_views(&self) -> i64 {
        self.list_saved_views("daily_views").await.iter().map(|(_, views)| views).sum()
    }

    pub async fn query_redis<T: FromRedisValue>(&self, arguments: &[&str]) -> T {
        self.app.site.shards[0]
            .redis
            .query(redis::cmd(arguments[0]).arg(&arguments[1..]))
            .await
            .unwrap()
    }
}
