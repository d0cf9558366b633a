// The rows of an embedded list, each a copy of a template whose `data-field` elements are filled.
import { server } from "./tag.js";

/** @typedef {{ url: string } & Record<string, unknown>} Row */

/** More rows than this extend below the viewport, where a layout shift is not seen. */
const MAX_RESERVED_ROWS = 10;

// `:where` has no specificity, so any rule of the host page wins.
export const STYLES = `
  :where(.hotboard){list-style:none;margin:0;padding:0;min-height:calc(var(--hotboard-room) * var(--hotboard-row-height,var(--hotboard-own-height)))}
  :where(.hotboard-row){display:flex;gap:.75em;align-items:start;box-sizing:border-box;min-height:var(--hotboard-row-height,var(--hotboard-own-height));padding:.5em 0;line-height:1.5;border-top:1px solid var(--hotboard-rule,#8884)}
  :where(.hotboard-rank){min-width:1.3em;font-weight:700;color:var(--hotboard-accent,#bd3116)}
  :where(.hotboard-title){flex:1;color:inherit;text-decoration:none;overflow-wrap:anywhere}
  :where(.hotboard-title [data-field=title]){display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:2;overflow:hidden}
  :where(.hotboard-title span[class]){display:block;font-size:.8em}
  :where(.hotboard-image){float:left;width:4.5em;height:3em;margin-right:.75em;object-fit:cover}
  :where(.hotboard-views,.hotboard-message){font-size:.85em;font-variant-numeric:tabular-nums;opacity:.75}
  :where(.hotboard-views){min-width:4em;text-align:right;line-height:1.75}
  :where(.hotboard[data-stale]){opacity:.6}
  :where(.hotboard:has(+ .hotboard-message:not([hidden]))){min-height:0}
  .hotboard [hidden]{display:none!important}`;

/** @type {(tag: string, className: string, field?: string) => HTMLElement} */
export const createElement = (tag, className, field) => {
  const element = document.createElement(tag);
  if (className) element.className = className;
  if (field) element.dataset.field = field;
  return element;
};

/** @type {(fields: string[]) => HTMLElement} */
export const createDefaultRow = (fields) => {
  const [row, link] = [createElement("li", "hotboard-row"), createElement("a", "hotboard-title")];
  link.append(createElement("span", "", "title"));
  for (const name of ["hint", ...fields].filter((name) => name !== "title")) {
    if (name === "image") link.prepend(Object.assign(createElement("img", "hotboard-image", name), { alt: "" }));
    else link.append(createElement("span", `hotboard-${name}`, name));
  }
  row.append(createElement("span", "hotboard-rank", "rank"), link, createElement("span", "hotboard-views", "views"));
  return row;
};

/**
 * Reserves the height of the rows, so that the layout does not shift when they arrive. The default row has two lines for its
 * title and one for each added text. Only its owner can tell how tall a template's row is.
 * @type {(list: HTMLElement, rowTemplate: Element, rows: number) => void}
 */
export const reserveHeight = (list, rowTemplate, rows) => {
  const extraLineCount = rowTemplate.querySelectorAll(".hotboard-title span[class]:not(.hotboard-hint)").length;
  list.style.setProperty("--hotboard-room", String(Math.min(rows, MAX_RESERVED_ROWS)));
  list.style.setProperty("--hotboard-own-height", rowTemplate.matches(".hotboard-row") ? `calc(${4 + 1.2 * extraLineCount}em + 1px)` : "0px");
};

/** @type {(template: HTMLTemplateElement) => Element} */
export const createTemplateRow = (template) => {
  const content = document.importNode(template.content, true);
  const row = content.querySelector("li:only-child");
  if (row?.parentNode === content) return row;
  const wrapper = createElement("li", "");
  wrapper.append(content);
  return wrapper;
};

/** @type {(row: Element) => HTMLElement[]} */
export const getFieldElements = (row) => Array.from(row.querySelectorAll("[data-field]"));

/** @type {(element: Element, name: string, url: string) => void} */
const setUrlAttribute = (element, name, url) => {
  const { href } = new URL(url, server);
  if (element.getAttribute(name) !== href) element.setAttribute(name, href);
};

/** @type {(event: Event) => void} */
const showIfLoaded = ({ target, type }) => {
  /** @type {HTMLElement} */ (target).style.visibility = type === "load" ? "" : "hidden";
};

/** @type {(element: Element, row: Row) => void} */
const fillRow = (element, row) => {
  for (const link of element.querySelectorAll("a")) setUrlAttribute(link, "href", row.url);
  for (const fieldElement of getFieldElements(element)) {
    const value = row[String(fieldElement.dataset.field)] ?? "";
    const text = typeof value === "number" ? value.toLocaleString() : [value].flat().join(", ");
    fieldElement.hidden = !text;
    if (fieldElement instanceof HTMLImageElement) {
      if (text) setUrlAttribute(fieldElement, "src", text);
      // An image that fails to load keeps its size, but shows no broken icon.
      fieldElement.addEventListener("error", showIfLoaded);
      fieldElement.addEventListener("load", showIfLoaded);
    } else if (fieldElement.textContent !== text) {
      fieldElement.textContent = text;
    }
  }
};

/**
 * Rewrites rows in place, so that a link is not removed from under a click. The focus follows its item.
 * @type {(list: HTMLElement, rowTemplate: Element, rows: Row[]) => void}
 */
export const renderRows = (list, rowTemplate, rows) => {
  const focused = list.querySelector("a:focus")?.getAttribute("href");
  while (list.children.length > rows.length) list.lastElementChild?.remove();
  while (list.children.length < rows.length) list.append(rowTemplate.cloneNode(true));
  rows.forEach((row, index) => fillRow(list.children[index], row));
  if (focused && list.querySelector("a:focus")?.getAttribute("href") !== focused) {
    const links = [...list.querySelectorAll("a")];
    (links.find((link) => link.href === focused) ?? list).focus({ preventScroll: true });
  }
};
