//! The state that every handler and server function receives.

use std::ops::Deref;
use std::sync::Arc;

use super::stream_limiter::StreamLimiter;
use super::streams::Streams;
use crate::app::Instance;
use crate::web::render::cache::Caches;

pub type App = Arc<WebState>;

/// An [`Instance`], to which it dereferences, with the state that only the HTTP side needs.
pub struct WebState {
    instance: Arc<Instance>,
    pub streams: Arc<Streams>,
    pub stream_limiter: Arc<StreamLimiter>,
    pub caches: Caches,
}

impl WebState {
    pub fn new(instance: Arc<Instance>) -> App {
        let Instance { signals, tasks, closing, settings, .. } = &*instance;
        let streams = Streams::new(signals.clone(), tasks.clone(), closing.clone());
        let stream_limiter = StreamLimiter::new(settings.counting.ip_limit);
        Arc::new(Self { instance, streams, stream_limiter, caches: Caches::default() })
    }
}

impl Deref for WebState {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}
