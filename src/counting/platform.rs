//! Hosting platforms whose proxies `X-Forwarded-For` alone does not describe.

/// A platform is detected by an environment variable, because any client can forge its headers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Platform {
    /// The header in which the platform names the IP that connected to its edge.
    pub client_header: Option<&'static str>,
    /// The zone of the Cloudflare Worker through which the platform routes requests.
    pub worker_zone: Option<&'static str>,
}

const PLATFORMS: [(&str, Platform); 3] = [
    ("RENDER", Platform { client_header: None, worker_zone: Some("onrender.com") }),
    // Its `X-Forwarded-For` ends in the app's own public IP.
    ("FLY_APP_NAME", Platform { client_header: Some("fly-client-ip"), worker_zone: None }),
    ("RAILWAY_ENVIRONMENT_ID", Platform { client_header: Some("x-real-ip"), worker_zone: None }),
];

impl Platform {
    pub fn from_environment() -> Self {
        let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
        let detected = PLATFORMS.into_iter().find(|&(variable, _)| is_set(variable));
        detected.map(|(_, platform)| platform).unwrap_or_default()
    }
}
