// Records a visit once its page is visible, sends heartbeats while it is read, and shows view counts.
// docs/integration.md has the attributes. It is served minified, and must stay under 2.5 KB gzipped.
import { getCanonicalUrl, waitForEvent, getOptions, scriptTags, documentParsed, server } from "./tag.js";
import { postForm, trackPresence } from "./presence.js";

(() => {
  // The server sets this to false for --cookieless.
  const mayStore = true;
  const TWO_DAYS = 1728e5;
  // With one more id, it stays under the 8 KB at which nginx refuses a URL.
  const MAX_QUERY_LENGTH = 3000;
  let referrer = document.referrer;
  let visitCount = 0;
  let refreshCounts = () => showCounts("article", "").catch(() => {});

  /** @type {() => string} */
  const createRandomId = () =>
    Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => (byte + 256).toString(16).slice(1)).join("");

  /** @type {(selector: string) => HTMLElement[]} */
  const queryAll = (selector) => Array.from(document.querySelectorAll(selector));

  /** @type {(milliseconds: number) => Promise<void>} */
  const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  /**
   * Empty if storage is blocked: a token that cannot be stored would make every load a new reader.
   * @type {() => string}
   */
  const getToken = () => {
    try {
      const [stored, lastUsed] = (localStorage.getItem("hotboard") || "").split(".");
      const current = stored && Date.now() - Number(lastUsed) < TWO_DAYS ? stored : createRandomId();
      localStorage.setItem("hotboard", current + "." + Date.now());
      if (sessionStorage.getItem("hotboard") === location.href) referrer = server + "/popular";
      return current;
    } catch {
      return "";
    }
  };

  /**
   * An editor gets this token in a link from the dashboard, since Hotboard's cookie is not sent from every site.
   * @type {() => string}
   */
  const getStaffToken = () => {
    try {
      const [url, staffToken] = location.href.split("#hotboard-staff=");
      if (staffToken) {
        history.replaceState(history.state, "", url);
        localStorage.setItem("hotboard-staff", staffToken.slice(0, 64));
      }
      return localStorage.getItem("hotboard-staff") || "";
    } catch {
      return "";
    }
  };
  const staff = getStaffToken();

  /** @type {(kind: string, id: string) => Promise<void>} */
  const showCounts = async (kind, id) => {
    /** @type {(element: HTMLElement) => string} */
    const getId = (element) => element.dataset.hotboardViews || id;
    /** @type {(element: HTMLElement) => string} */
    const getKind = (element) => element.dataset.kind || kind;
    await documentParsed;
    let pending = queryAll("[data-hotboard-views]").filter(getId);
    while (pending[0]) {
      const query = new URLSearchParams({ kind: getKind(pending[0]) });
      const batch = pending.filter((element) => {
        const fits = getKind(element) === query.get("kind") && query.getAll("id").length < 100 && String(query).length < MAX_QUERY_LENGTH;
        if (fits) query.append("id", getId(element));
        return fits;
      });
      pending = pending.filter((element) => !batch.includes(element));
      const { views } = await (await fetch(server + "/api/v1/views?" + query)).json();
      for (const element of batch) {
        if (element.matches("[data-hotboard-views]")) element.textContent = views[getId(element)].toLocaleString();
      }
    }
  };

  /** @type {(kind?: string, id?: string) => Promise<string | undefined>} */
  const recordVisit = async (kind = "article", id = "") => {
    // Prerendered pages and background tabs are hidden until someone looks at them.
    while (document.hidden) await waitForEvent("visibilitychange");
    await documentParsed;
    const page = id ? "" : location.href.slice(0, 2048);
    id ||= getCanonicalUrl();
    const reader = { token: mayStore ? getToken() : "", staff };
    /** @type {Record<string, string>} */
    const fields = { kind, id, ...reader, page: page === id ? "" : page, nonce: createRandomId(), referrer: referrer.split("?", 1).join().slice(0, 300) };
    for (const name of ["utm_source", "utm_campaign"]) fields[name] = (new URLSearchParams(location.search).get(name) || "").slice(0, 300);
    referrer = location.href;
    const visitNumber = ++visitCount;

    for (let delay = 500; delay < 6e4; delay *= 2) {
      const reply = await postForm("/api/visit", fields)
        .then((response) => response.status < 429 && response.json())
        .catch(() => false);
      if (reply) {
        if (reply.by_page) id = page;
        if (visitNumber === visitCount) trackPresence({ kind, id }, ["counted", "duplicate"].includes(reply.outcome) && reader);
        for (const element of queryAll("[data-hotboard-outcome]")) element.dataset.hotboardOutcome = reply.outcome;
        // Long enough for the ranker to add this view.
        refreshCounts = () => showCounts(kind, id).catch(() => {});
        sleep(200).then(refreshCounts);
        return reply.outcome;
      }
      await sleep(delay * (1 + Math.random()));
    }
  };

  // A list of popular items on an ordinary page cannot be recognised from the referrer, so its clicks are stored.
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("[data-hotboard-board] a");
    try {
      if (mayStore && link) sessionStorage.setItem("hotboard", /** @type {HTMLAnchorElement} */ (link).href);
    } catch {}
  });

  Object.assign(window, { hotboard: recordVisit });
  const options = scriptTags[0] && getOptions(scriptTags[0]);
  const kind = options?.get("kind");
  if (kind) recordVisit(kind, options.get("id") || "");
  else refreshCounts();
  // Back can restore a page from the back/forward cache, with old counts.
  addEventListener("pageshow", ({ persisted }) => persisted && refreshCounts());
})();
