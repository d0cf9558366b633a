use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

use clap::builder::BoolishValueParser;
use url::Url;

use super::output::print_line;
use super::screening::ScreeningArgs;
use super::startup::retry_while_unreachable;
use super::storage::StorageArgs;
use super::time_zone;
use crate::app::{Instance, Settings};
use crate::auth::editors;
use crate::base::error::{Error, Result};
use crate::base::jobs::Schedule;
use crate::counting::CountingSettings;
use crate::counting::days::RepeatWindow;
use crate::counting::platform::Platform;
use crate::demo;
use crate::discovery::pages::Prefix;
use crate::import::views::Screening;
use crate::storage::site::settings;
use crate::storage::site::settings::AccessLevel;
use crate::web::http::{WebState, server};
use crate::web::media::assets;
use crate::web::router;

#[derive(clap::Args)]
pub struct Args {
    /// The address and port to listen on [default: 127.0.0.1:3000, or 0.0.0.0:$PORT if PORT is set]
    #[arg(long, env = "HOTBOARD_LISTEN", value_parser = parse_listen_address, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,

    /// The site's public origin, for canonical links, snippets and secure cookies
    #[arg(long, env = "HOTBOARD_PUBLIC_URL", value_parser = parse_origin_url, value_name = "URL")]
    public_url: Option<Url>,

    /// The name that pages show. It is stored in the database, and can also be changed in the
    /// dashboard's Settings [default: Hotboard]
    #[arg(long, env = "HOTBOARD_SITE_NAME", value_parser = settings::validate_site_name, value_name = "NAME")]
    site_name: Option<String>,

    /// What anonymous clients may read: the whole `site`, only `boards` and counts, `ranks` without
    /// counts, or `none`. Visits always count. It is stored in the database [default: site]
    #[arg(long, env = "HOTBOARD_PUBLIC", value_name = "LEVEL")]
    public: Option<AccessLevel>,

    /// The period in which a visitor counts once per item: 1d, a length that divides a day (1h,
    /// 30m), or off. It is stored in the database, and a change applies from the next day [default:
    /// 1d]
    #[arg(long, env = "HOTBOARD_REPEAT_WINDOW", value_name = "LENGTH")]
    repeat_window: Option<RepeatWindow>,

    #[command(flatten)]
    screening: ScreeningArgs,

    /// Other origins whose pages may send visits, such as https://example.com, comma-separated; * for any
    #[arg(long, env = "HOTBOARD_ALLOWED_ORIGINS", value_delimiter = ',', value_parser = parse_allowed_origin, value_name = "ORIGINS")]
    allowed_origins: Vec<String>,

    /// Store no token in browsers: identify visitors by IP address and user agent
    #[arg(long, env = "HOTBOARD_COOKIELESS", value_parser = BoolishValueParser::new())]
    cookieless: bool,

    /// A URL prefix, such as https://example.com/blog/, under which a page becomes an item at its
    /// first visit. Also allows that origin; may be repeated
    #[arg(long, env = "HOTBOARD_DISCOVER", value_delimiter = ',', value_name = "PREFIX")]
    discover: Vec<Prefix>,

    /// An RSS or Atom feed or a sitemap whose new pages are added to the catalogue; may be repeated
    #[arg(long, env = "HOTBOARD_FEED", value_parser = parse_http_url, value_name = "URL")]
    feed: Vec<Url>,
}

pub async fn run(
    args: Args,
    storage: &StorageArgs,
    is_demo: bool,
    shutdown: impl Future<Output = ()>,
) -> Result<()> {
    server::raise_file_limit();
    let listener = server::bind_listener(args.listen.map_or_else(get_default_listen_address, Ok)?)?;
    let local_url = match listener.local_addr()? {
        // Browsers do not open 0.0.0.0.
        any if any.ip().is_unspecified() => format!("http://localhost:{}", any.port()),
        bound => format!("http://{bound}"),
    };
    let public_url = args
        .public_url
        .as_ref()
        .map_or(local_url.clone(), |url| url.origin().ascii_serialization());
    let settings = Settings::from(args);
    let start = async || {
        let site = if is_demo { storage.open_demo().await? } else { storage.open().await? };
        if is_demo {
            demo::seed_site(&site).await?;
        }
        site.set_public_url(&public_url).await?;
        Instance::start(site, settings.clone()).await
    };
    let mut shutdown = std::pin::pin!(shutdown);
    let app = tokio::select! {
        started = retry_while_unreachable(&listener, start) => started?,
        () = &mut shutdown => return Ok(()),
    };
    let mut lines = vec![format!("Hotboard is at {local_url} ({})", format_counting_rules(&app))];
    if is_demo {
        let instance = app.clone();
        app.jobs.spawn("demo_traffic", Schedule::CONTINUOUS, move || {
            demo::TrafficJob(instance.clone())
        });
        let guest = editors::sign_in_guest(&app.site, "demo").await?;
        lines.push(format!("Sample data. Dashboard: {public_url}/editor/demo/{}", guest.expose()));
    } else if let Some(link) = editors::create_setup_invitation(&app.site).await? {
        lines.push(format!("Set up the first editor: {link}"));
    }
    if !assets::has_front_end() {
        lines.push("This build has no styles or live pages: `make install` builds them in.".into());
    }
    print_line(lines.join("\n"))?;

    let server_task = tokio::spawn(router::serve(listener, WebState::new(app.clone())));
    shutdown.await;
    app.closing.cancel();
    server_task.await.map_err(std::io::Error::from)?;
    app.stop().await;
    Ok(())
}

fn format_counting_rules(app: &Instance) -> String {
    let (days, now) = (app.days.all(), app.site.clock.now());
    let mut rules = format!("time zone {}", time_zone::format_time_zone(&app.site));
    let mut previous = None;
    for day in days.iter().filter(|day| day.span.end > now) {
        match previous.replace(day.repeat_window) {
            None => rules += &format!(", repeat window {}", day.repeat_window),
            Some(previous) if previous == day.repeat_window => {}
            Some(_) => {
                rules += &format!(
                    " and from {} {}",
                    app.site.calendar.date_at(day.span.start),
                    day.repeat_window
                )
            }
        }
    }
    rules
}

impl From<Args> for Settings {
    fn from(args: Args) -> Self {
        let Screening { trusted_proxies, staff_ranges, ip_limit } = args.screening.into();
        Self {
            public_url: args.public_url,
            repeat_window: args.repeat_window,
            site_name: args.site_name,
            public: args.public,
            trusted_proxies,
            platform: Platform::from_environment(),
            allowed_origins: args.allowed_origins,
            discover: args.discover,
            feeds: args.feed,
            counting: CountingSettings { staff_ranges, ip_limit, is_cookieless: args.cookieless },
        }
    }
}

/// A hosting platform sets `PORT`, and its proxy connects from outside the container.
fn get_default_listen_address() -> Result<SocketAddr> {
    let Some(port) = std::env::var("PORT").ok().filter(|port| !port.is_empty()) else {
        return Ok((Ipv4Addr::LOCALHOST, 3000).into());
    };
    let invalid = |_| {
        Error::Setup(format!("PORT={port:?} is not a port number: correct it, or pass --listen"))
    };
    Ok((Ipv4Addr::UNSPECIFIED, port.trim().parse().map_err(invalid)?).into())
}

fn parse_listen_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    address.ok_or("expected a host and a port, such as 127.0.0.1:3000 or 0.0.0.0:80")
}

fn parse_http_url(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or("expected a URL that starts with https:// or http://")
}

fn parse_origin_url(text: &str) -> Result<Url, &'static str> {
    Some(parse_http_url(text)?)
        .filter(|url| url.path() == "/")
        .ok_or("expected an origin without a path, such as https://example.com")
}

fn parse_allowed_origin(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        any @ ("*" | "") => Ok(any.into()),
        url => Ok(parse_origin_url(url)?.origin().ascii_serialization()),
    }
}
