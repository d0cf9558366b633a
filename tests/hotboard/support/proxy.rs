//! A TCP proxy to a store, which can drop a reply after the store has acted, or stop forwarding.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

pub struct Proxy {
    pub port: u16,
    reply_trigger: Arc<Mutex<Option<&'static [u8]>>>,
    stalls: watch::Sender<Duration>,
    stop_signal: watch::Sender<()>,
}

impl Proxy {
    pub async fn start(store_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let proxy = Self {
            port,
            reply_trigger: Arc::default(),
            stalls: Default::default(),
            stop_signal: Default::default(),
        };
        let (reply_trigger, stalls, stop_signal) =
            (proxy.reply_trigger.clone(), proxy.stalls.clone(), proxy.stop_signal.clone());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay_connection(
                    client,
                    store_port,
                    reply_trigger.clone(),
                    stalls.subscribe(),
                    stop_signal.subscribe(),
                ));
            }
        });
        proxy
    }

    /// The next request that contains the bytes `request` is forwarded, and its connection is
    /// closed before the reply.
    pub fn lose_reply_to(&self, request: &'static [u8]) {
        *self.reply_trigger.lock() = Some(request);
    }

    /// Each open connection forwards one more reply after `delay`, and then stays open but forwards
    /// nothing.
    pub fn stall_and_go_silent(&self, delay: Duration) {
        self.stalls.send_replace(delay);
    }

    /// Each open connection stops forwarding in both directions, even a close. New connections
    /// work.
    pub fn go_silent(&self) {
        self.stop_signal.send_replace(());
    }

    pub fn has_lost_reply(&self) -> bool {
        self.reply_trigger.lock().is_none()
    }
}

async fn relay_connection(
    mut client: TcpStream,
    port: u16,
    reply_trigger: Arc<Mutex<Option<&'static [u8]>>>,
    stalls: watch::Receiver<Duration>,
    mut stop_signal: watch::Receiver<()>,
) -> std::io::Result<()> {
    let mut store = TcpStream::connect(("127.0.0.1", port)).await?;
    client.set_nodelay(true).and(store.set_nodelay(true))?;
    let (mut request, mut reply, mut should_drop_reply) =
        (vec![0; 1 << 16], vec![0; 1 << 16], false);
    loop {
        tokio::select! {
                    biased;
                    Ok(()) = stop_signal.changed() => return std::future::pending().await,
                    length = client.read(&mut request) => {
                        let request = &request[..length?];
                        should_drop_reply |= reply_trigger.lock().take_if(|pattern| request.windows(pattern.len()).any(|window| window == *pattern)).is_some();
                        store.write_all(request).await?;
                        if request.is_empty() {
                            return Ok(());
                        }
                    }
                    length = store.read(&mut reply) => match length? {
                        length if length == 0 || should_drop_reply => return Ok(()),
                        length if stalls.has_changed().unwrap_or(false) => {
                            let delay = *stalls.borrow();
                            // The simulated fault.
        tokio::time::sleep(delay).await;
                            client.write_all(&reply[..length]).await?;
                            return std::future::pending().await;
                        }
                        length => client.write_all(&reply[..length]).await?,
                    },
                }
    }
}
