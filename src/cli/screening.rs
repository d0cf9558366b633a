use crate::base::ip::IpRanges;
use crate::counting::proxies::TrustedProxies;
use crate::import::views::Screening;

// Shared by `serve` and `import views`. clap would show a doc comment as help text.
#[derive(clap::Args)]
pub struct ScreeningArgs {
    /// Proxies whose X-Forwarded-For is trusted: IP addresses, CIDR ranges, `private`, `cloudflare` or `none`, comma-separated
    #[arg(
        long,
        env = "HOTBOARD_TRUSTED_PROXIES",
        default_value = TrustedProxies::DEFAULT,
        value_name = "RANGES"
    )]
    trusted_proxies: Vec<TrustedProxies>,

    /// IP addresses and CIDR ranges whose visits are `staff`, comma-separated
    #[arg(long, env = "HOTBOARD_STAFF_RANGES", value_name = "RANGES")]
    staff_ranges: Vec<IpRanges>,

    /// Maximum views per client IP, item and hour, on each instance
    #[arg(long, env = "HOTBOARD_ADDRESS_LIMIT", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..), value_name = "VIEWS")]
    address_limit: u32,
}

impl From<ScreeningArgs> for Screening {
    fn from(args: ScreeningArgs) -> Self {
        Self {
            trusted_proxies: args.trusted_proxies.into_iter().collect(),
            staff_ranges: args.staff_ranges.into_iter().collect(),
            ip_limit: args.address_limit,
        }
    }
}
