// Progressive enhancements for all of Hotboard's own pages: fallback covers, and fresh counts after Back.

/** @type {(image: EventTarget | null) => void} */
const showFallbackCover = (image) => {
  if (!(image instanceof HTMLImageElement) || !image.dataset.fallback) return;
  image.removeAttribute("srcset");
  image.src = image.dataset.fallback;
  delete image.dataset.fallback;
};

// Back shows a list as it was left, with the counts from before the reader's own visit.
const refreshCounts = async () => {
  const elements = document.querySelectorAll("[data-facts-of]");
  if (elements.length === 0) return;
  const page = new DOMParser().parseFromString(await (await fetch(location.href, { cache: "no-cache" })).text(), "text/html");
  for (const element of elements) {
    const current = page.querySelector(`[data-facts-of="${element.getAttribute("data-facts-of")}"]`);
    if (current) element.textContent = current.textContent;
  }
};

/** The server caches a list for two seconds, so the first response may be that old. */
const scheduleRefreshes = () => [0, 2500].forEach((delay) => setTimeout(() => refreshCounts().catch(() => {}), delay));

document.addEventListener("error", ({ target }) => showFallbackCover(target), true);
[...document.images].filter((image) => image.complete && image.currentSrc && !image.naturalWidth).forEach(showFallbackCover);

const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (navigation?.type === "back_forward") scheduleRefreshes();
addEventListener("pageshow", ({ persisted }) => persisted && scheduleRefreshes());
