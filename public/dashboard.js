// The dashboard works without this. It adds live panels, copy buttons, uploads that show
// their progress, and protection for unsaved text.

import { protectUnsavedText } from "./item-form.js";
import { followStream } from "./stream.js";
import { sendWithProgress } from "./uploads.js";

/** @type {(element: Element) => string | null} */
const getIdentity = (element) =>
  element.getAttribute("href") ?? element.getAttribute("data-key") ?? element.getAttribute("aria-label");

/**
 * Replaces a panel's content, and keeps the focus and each table's scroll offset.
 * @type {(panel: HTMLElement, html: string) => void}
 */
function replacePanel(panel, html) {
  const focused = panel.querySelector(":focus");
  const getTables = () => [...panel.querySelectorAll("div[role=group]")];
  const offsets = getTables().map((table) => table.scrollLeft);
  panel.innerHTML = html;
  getTables().forEach((table, index) => (table.scrollLeft = offsets[index] ?? 0));
  if (!focused) return;
  /** @type {NodeListOf<HTMLElement>} */
  const controls = panel.querySelectorAll("a, [tabindex]");
  const successor = [...controls].find((control) => getIdentity(control) === getIdentity(focused));
  if (!successor) panel.tabIndex = -1;
  (successor ?? panel).focus({ preventScroll: true });
}

/** @type {(streamUrl: string) => void} */
function followPanels(streamUrl) {
  /** @type {Record<string, string>} */
  const latestHtml = {};
  /** @type {Record<string, string>} */
  const shownHtml = {};

  /** @type {(isStale: boolean) => void} */
  const showState = (isStale) => document.getElementById("dashboard-status")?.setAttribute("data-state", isStale ? "stale" : "live");

  const showPanels = () => {
    for (const [id, html] of Object.entries(latestHtml)) {
      const panel = document.getElementById(id);
      // A link that is being pressed must still exist when it is released.
      if (panel && shownHtml[id] !== html && !panel.querySelector("a:active")) replacePanel(panel, (shownHtml[id] = html));
    }
  };

  /** @type {(json: string) => void} */
  const onMessage = (json) => {
    const update = JSON.parse(json);
    Object.assign(latestHtml, update.panels);
    if ("stale" in update) showState(update.stale);
    showPanels();
  };

  followStream(streamUrl, onMessage, () => showState(true));
  // For a panel that was skipped while one of its links was pressed.
  setInterval(showPanels, 1000);
}

async function checkSession() {
  if (document.hidden) return;
  // After a network error the session is unknown, so the notice is left unchanged.
  const response = await fetch("/editor/signed-in", { redirect: "manual" }).catch(() => null);
  if (response?.ok || response?.type === "opaqueredirect") document.getElementById("signed-out")?.toggleAttribute("hidden", response.ok);
}
setInterval(checkSession, 5000);
document.addEventListener("visibilitychange", checkSession);

const streamUrl = document.querySelector("[data-stream]")?.getAttribute("data-stream");
if (streamUrl) followPanels(streamUrl);

protectUnsavedText();

document.addEventListener("submit", (event) => {
  if (event.target instanceof HTMLFormElement && event.target.querySelector("progress")) {
    event.preventDefault();
    sendWithProgress(event.target, event.submitter);
  }
});

document.addEventListener("click", async ({ target }) => {
  if (target instanceof HTMLButtonElement && target.dataset.copied) {
    const text = target.parentElement?.querySelector("code");
    if (text) getSelection()?.selectAllChildren(text);
    // Plain HTTP has no clipboard; the text is then left selected.
    await navigator.clipboard?.writeText(text?.textContent ?? "");
    if (navigator.clipboard) target.textContent = target.dataset.copied;
  }
});
