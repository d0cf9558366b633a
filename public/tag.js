// Finds the script's own tags, options and server on a host page, whether it is loaded as a script or as a module.

// A module is not told which tag loaded it, but a stack trace has its URL.
const scriptUrl = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src ?? String(new Error().stack);

export const server = new URL(String(/https?:\S+/.exec(scriptUrl))).origin;

/** A module runs once, however many tags name it. */
export const scriptTags = document.currentScript
  ? [/** @type {HTMLScriptElement} */ (document.currentScript)]
  : [...document.scripts].filter((tag) => tag.src && scriptUrl.includes(tag.src + ":"));

/**
 * A tag manager may drop attributes, so they may be given in the script's query too.
 * @type {(tag: HTMLScriptElement) => URLSearchParams}
 */
export const getOptions = (tag) => {
  const options = new URL(tag.src).searchParams;
  for (const { name, value } of tag.attributes) {
    if (name.startsWith("data-")) options.append(name.slice(5), value);
  }
  return options;
};

/** @type {(event: string) => Promise<unknown>} */
export const waitForEvent = (event) => new Promise((resolve) => document.addEventListener(event, resolve, { once: true }));

export const documentParsed = document.readyState === "loading" && waitForEvent("DOMContentLoaded");

/** @type {() => string} */
export const getCanonicalUrl = () =>
  /** @type {HTMLLinkElement | null} */ (document.querySelector("link[rel=canonical]"))?.href || location.href;
