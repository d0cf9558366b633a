// Follows a stream of server-sent events, and reconnects. The boards, the dashboard and embed.js all use it.

/**
 * `onDisconnect` is called whenever the page may be stale. The returned function reconnects: call it when the
 * result of `url` has changed. An empty URL closes the stream.
 * @type {(url: string | (() => string), onMessage: (json: string, id: string) => void, onDisconnect: () => void) => () => void}
 */
export const followStream = (url, onMessage, onDisconnect) => {
  /** The server sends an event at least every 15 seconds, so after this many milliseconds the connection is dead. */
  const IDLE_TIMEOUT = 40000;
  /** @type {EventSource | undefined} */
  let stream;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @type {(action: () => void, delay: number) => void} */
  const setTimer = (action, delay) => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };

  const handleDisconnect = () => {
    stream?.close();
    onDisconnect();
    // With jitter, so that readers do not all reconnect at once.
    setTimer(connect, 1000 + 2000 * Math.random());
  };

  const connect = () => {
    stream?.close();
    clearTimeout(timer);
    // Browsers allow six connections to a host, so a hidden tab closes its stream.
    const currentUrl = typeof url === "string" ? url : url();
    if (document.hidden || !currentUrl) return;
    stream = new EventSource(currentUrl);
    stream.addEventListener("error", handleDisconnect);
    stream.addEventListener("message", (event) => {
      setTimer(handleDisconnect, IDLE_TIMEOUT);
      onMessage(event.data, event.lastEventId);
    });
    setTimer(handleDisconnect, IDLE_TIMEOUT);
  };

  document.addEventListener("visibilitychange", connect);
  connect();
  return connect;
};
