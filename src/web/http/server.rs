//! The HTTP server: hyper's connection builder around an axum [`Router`].
//!
//! `axum::serve` gives no access to that builder or to a connection, so it cannot keep three guards
//! against slow clients: [`MAX_HEADER_BYTES`], [`IDLE_TIMEOUT`], and closing idle connections when
//! the connection limit is reached.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tower::Service;

use super::streams::MAX_OPEN_STREAMS;
use crate::base::error::{Error, Result};
use crate::base::health::Health;

const MAX_CONNECTIONS: usize = MAX_OPEN_STREAMS + 12_000;
/// Also limits hyper's write buffer for a client that never reads.
const MAX_HEADER_BYTES: usize = 32 << 10;
/// The wait for a complete request head. It exceeds the 900 seconds for which proxies keep an idle
/// connection, because a proxy's next request would race with a close by this server.
const IDLE_TIMEOUT: Duration = Duration::from_secs(930);
/// Closes the connection of a client that has stopped reading.
#[cfg(target_os = "linux")]
const UNREAD_TIMEOUT: Duration = Duration::from_secs(75);
/// By default the kernel buffers megabytes for each slow client, and copying them delays visits.
#[cfg(target_os = "linux")]
const MAX_UNSENT_BYTES: u32 = 64 << 10;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// Raises the soft limit on file descriptors, whose usual value of 1,024 would cap the open streams.
pub fn raise_file_limit() {
    let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
    let current = Some(maximum.unwrap_or(u64::MAX).min(1 << 16));
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current, maximum }) {
        tracing::debug!(%error, "cannot raise RLIMIT_NOFILE");
    }
}

/// The most file descriptors that this process may have open.
pub fn get_file_limit() -> usize {
    getrlimit(Resource::Nofile).current.map_or(usize::MAX, |limit| limit as usize)
}

pub fn bind_listener(address: SocketAddr) -> Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    let listener = socket.bind(address).and_then(|()| socket.listen(4096));
    listener
        .map_err(|error| Error::Setup(format!("cannot listen on {address} (--listen): {error}")))
}

/// Serves until `shutdown` is cancelled, then waits up to [`SHUTDOWN_TIMEOUT`] for the requests in
/// flight. Every request has the extension `ConnectInfo<SocketAddr>`.
pub async fn serve(listener: TcpListener, router: Router, shutdown: CancellationToken) {
    // The remaining descriptors are for the stores' connections, and for files.
    let max_connections = MAX_CONNECTIONS.min(get_file_limit() / 4 * 3);
    let permits = Arc::new(Semaphore::new(max_connections));
    let health = Health::new();
    let mut close_when_idle = shutdown.child_token();
    while let Some(accepted) = shutdown.run_until_cancelled(listener.accept()).await {
        let permit = permits.clone().try_acquire_owned();
        let permit = permit.map_err(|_| Error::Unavailable("too many connections are open"));
        let admitted = accepted.map_err(Error::from).and_then(|accepted| Ok((accepted, permit?)));
        let Some(((stream, peer), permit)) = health.record("accepting connections", admitted)
        else {
            // Permits or file descriptors have run out, so the idle connections release theirs.
            std::mem::replace(&mut close_when_idle, shutdown.child_token()).cancel();
            tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
            continue;
        };
        let (router, close_when_idle) = (router.clone(), close_when_idle.child_token());
        tokio::spawn(async move {
            serve_connection(stream, peer, router, close_when_idle).await;
            drop(permit);
        });
    }
    drop(listener);
    let all_closed = permits.acquire_many(max_connections as u32);
    let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, all_closed).await;
}

async fn serve_connection(
    stream: TcpStream,
    peer: SocketAddr,
    router: Router,
    close_when_idle: CancellationToken,
) {
    set_socket_options(&stream);
    let has_request = AtomicBool::new(false);
    let service = service_fn(|mut request: Request<Incoming>| {
        has_request.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(IDLE_TIMEOUT)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = pin!(connection);

    let is_open = close_when_idle.run_until_cancelled(connection.as_mut()).await.is_none();
    // A graceful shutdown would wait for the rest of a partly sent first request, so a connection
    // without a complete request is dropped at once.
    if is_open && has_request.load(Ordering::Relaxed) {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

fn set_socket_options(stream: &TcpStream) {
    let _ = stream.set_nodelay(true);
    #[cfg(target_os = "linux")]
    {
        let socket = socket2::SockRef::from(stream);
        let _ = socket.set_tcp_user_timeout(Some(UNREAD_TIMEOUT));
        let _ = socket.set_tcp_notsent_lowat(MAX_UNSENT_BYTES);
    }
}
