// Sends heartbeats while a reader is active on this page, and shows the item's number of readers.
import { server } from "./tag.js";

const HEARTBEAT_INTERVAL = 25e3;
const IDLE_TIMEOUT = 18e4;

/**
 * `isLeaving` is true while the page is being unloaded.
 * @type {(isLeaving?: boolean) => void}
 */
let updatePresence = () => {};
let lastActivity = 0;

/** @type {(path: string, fields: Record<string, string>) => Promise<Response>} */
export const postForm = (path, fields) =>
  fetch(server + path, {
    method: "POST",
    body: new URLSearchParams(fields),
    headers: server === location.origin ? { "hotboard-own-page": "1" } : {},
    keepalive: true,
    credentials: "include",
  });

/**
 * Starts heartbeats for `item`, and ends those of the previous one in a single-page app. Without `reader`, it sends none.
 * @type {(item: { kind: string, id: string }, reader: Record<string, string> | false) => void}
 */
export const trackPresence = (item, reader) => {
  const [tab, path] = [String(crypto.getRandomValues(new Uint32Array(1))), location.pathname];
  // Some apps run this script again for each page that they show, and only the last run may send heartbeats.
  const page = Object.assign(window, { hotboardTab: tab });
  let [wasActive, sequence, lastHeartbeat] = [false, 0, 0];
  /** @type {EventSource | undefined} */
  let stream;
  const getCounters = () => document.querySelectorAll("[data-hotboard-readers]");

  updatePresence(true);
  lastActivity = Date.now();
  updatePresence = (isLeaving) => {
    const isVisible = !isLeaving && !document.hidden && page.hotboardTab === tab && location.pathname === path;
    const isActive = isVisible && Date.now() - lastActivity < IDLE_TIMEOUT;
    const isDue = Date.now() - lastHeartbeat > HEARTBEAT_INTERVAL;
    if (!isVisible) stream?.close();
    if (isActive === wasActive && !(isVisible && isDue)) return;

    if (reader && (isActive || wasActive)) postForm("/api/heartbeat", { ...item, ...reader, tab, number: String(sequence++), here: String(isActive) }).catch(() => {});
    [wasActive, lastHeartbeat] = [isActive, Date.now()];
    // A stream that is closed (readyState 2) is reopened with the next heartbeat.
    if (isVisible && getCounters()[0] && (stream?.readyState ?? 2) === 2) {
      stream = new EventSource(server + "/api/v1/readers/stream?" + new URLSearchParams(item));
      stream.addEventListener("message", ({ data }) => {
        for (const counter of getCounters()) counter.textContent = JSON.parse(data).readers?.toLocaleString() ?? "–";
      });
    }
  };
  updatePresence();
};

for (const event of ["pointermove", "pointerdown", "keydown", "scroll", "wheel", "visibilitychange", "pageshow", "pagehide"]) {
  addEventListener(event, () => {
    lastActivity = Date.now();
    updatePresence(event === "pagehide");
  });
}
setInterval(() => updatePresence(), 1000);
