// Inserts a live list of popular items at its script tag. docs/integration.md has the
// attributes and the classes to theme.
import { getCanonicalUrl, getOptions, scriptTags, documentParsed, server } from "./tag.js";
import { STYLES, createElement, createDefaultRow, getFieldElements, reserveHeight, createTemplateRow, renderRows } from "./rows.js";
import { followStream } from "./stream.js";

/**
 * @typedef {object} List
 * @property {string} query
 * @property {HTMLElement} element
 * @property {Element} rowTemplate The row that is copied for each item.
 * @property {HTMLElement} message
 * @property {"waiting" | "shown" | "refused"} state
 * @property {boolean} isOnScreen
 */

/** Every row has these without `fields`. */
const ROW_FIELDS = ["rank", "previous_rank", "kind", "id", "title", "url", "group", "hint", "views"];
const MAX_EXCLUDED_LENGTH = 1000;
const DEFAULT_LIMIT = 10;

/** @type {(options: URLSearchParams, rowTemplate: Element) => string} */
const buildQuery = (options, rowTemplate) => {
  const query = new URLSearchParams();
  // Those that may be repeated are numbered: data-facet, data-facet-2.
  for (const [name, value] of options) {
    const parameter = /^(window|at|from|to|kind|group|facet|published.within|limit|exclude)(-\d+)?$/.exec(name)?.[1];
    if (parameter && value) query.append(parameter.replace("-", "_"), value);
  }
  if (!query.has("window") && !query.has("from")) query.set("window", "day");
  if (options.has("exclude-current")) query.set("exclude_current", "true");
  const fields = getFieldElements(rowTemplate).map((fieldElement) => String(fieldElement.dataset.field)).filter((name) => !ROW_FIELDS.includes(name));
  if (fields[0]) query.set("fields", fields.join());
  return String(query);
};

/** @type {(tag: HTMLScriptElement) => List} */
const createList = (tag) => {
  const options = getOptions(tag);
  /** @type {(name: string) => Element | null} */
  const findByOption = (name) => document.querySelector(options.get(name) || ":not(*)");
  const template = findByOption("template") ?? tag.nextElementSibling;
  const fields = options.get("fields")?.match(/[\w-]+/g) ?? [];
  const rowTemplate = template instanceof HTMLTemplateElement ? createTemplateRow(template) : createDefaultRow(fields);

  const [element, message] = [createElement("ol", "hotboard"), createElement("p", "hotboard-message")];
  element.dataset.hotboardBoard = "";
  element.tabIndex = -1;
  message.hidden = true;
  reserveHeight(element, rowTemplate, Number(options.get("limit")) || DEFAULT_LIMIT);
  const target = findByOption("target") ?? (tag.isConnected && !tag.closest("head") ? null : document.body);
  if (target) target.append(element, message);
  else tag.after(element, message);
  return { query: buildQuery(options, rowTemplate), element, rowTemplate, message, state: "waiting", isOnScreen: false };
};

/** @type {(list: List, text: string) => void} */
const showMessage = (list, text) => {
  Object.assign(list.message, { textContent: text, hidden: !text });
};

/** @type {() => string[]} */
const listPageIdentifiers = () => {
  const countingTag = [...document.scripts].find((tag) => tag.src.startsWith(server + "/hotboard.js"));
  const names = [(countingTag && getOptions(countingTag).get("id")) || getCanonicalUrl(), location.href];
  return [...new Set(names)].filter((name) => name.length <= MAX_EXCLUDED_LENGTH);
};

/**
 * Browsers allow six connections to a host, so all of a page's lists share one stream. It stays open
 * until each has had its first rows, and then only while one of them is on screen.
 * @type {() => (list: List) => void}
 */
const startSharedStream = () => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];

  /** @type {List[]} */
  const allLists = [];
  /** @type {List[]} The lists in the stream's URL, in the same order. */
  let streamedLists = [];
  let streamUrl = "";

  const update = () => {
    const lists = allLists.filter((list) => list.state !== "refused" && list.element.isConnected);
    const query = new URLSearchParams(lists.map((list) => ["list", list.query]));
    if (String(query).includes("exclude_current")) listPageIdentifiers().forEach((name) => query.append("current", name));
    const needsStream = lists.some((list) => list.isOnScreen || list.state === "waiting");
    const nextUrl = needsStream ? `${server}/api/v1/rankings/streams?${query}` : "";
    if (nextUrl !== streamUrl || lists.some((list, index) => list !== streamedLists[index])) {
      [streamedLists, streamUrl] = [lists, nextUrl];
      reconnect();
    }
  };

  /** @type {(json: string, index: string) => void} */
  const onMessage = (json, index) => {
    const [list, { items, stale, detail }] = [streamedLists[Number(index)], JSON.parse(json)];
    list.state = items ? "shown" : "refused";
    list.element.toggleAttribute("data-stale", Boolean(stale));
    showMessage(list, items ? "" : `Hotboard: ${detail}`);
    renderRows(list.element, list.rowTemplate, items ?? []);
    update();
  };

  const onDisconnect = () => {
    const isKorean = document.documentElement.lang.startsWith("ko");
    for (const list of streamedLists) {
      list.element.toggleAttribute("data-stale", true);
      if (list.state === "waiting") showMessage(list, isKorean ? "지금은 목록을 불러올 수 없습니다." : "This list cannot be loaded just now.");
    }
  };

  const reconnect = followStream(() => streamUrl, onMessage, onDisconnect);
  /** @type {IntersectionObserverCallback} */
  const onIntersection = (changes) => {
    for (const { target, isIntersecting } of changes) {
      allLists.filter((list) => list.element === target).forEach((list) => (list.isOnScreen = isIntersecting));
    }
    update();
  };
  // It reports each new list once, which is what first connects them.
  const observer = new IntersectionObserver(onIntersection, { rootMargin: "200px" });
  return (list) => {
    allLists.push(list);
    observer.observe(list.element);
  };
};

Promise.resolve(documentParsed).then(() => {
  // Each tag runs this script again.
  const page = /** @type {Record<symbol, (list: List) => void>} */ (/** @type {unknown} */ (window));
  const key = Symbol.for(`hotboard lists ${server}`);
  page[key] ??= startSharedStream();
  for (const tag of scriptTags) page[key](createList(tag));
});
