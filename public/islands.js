// Hydrates the Leptos islands. Leptos's own loader is an inline script, which our content security
// policy forbids.

/** @type {NodeListOf<HTMLElement>} */
const islands = document.querySelectorAll("leptos-island");
if (islands.length > 0) {
  const bundle = await import(new URL("hotboard.js", import.meta.url).href);
  await bundle.default({ module_or_path: new URL("hotboard.wasm", import.meta.url) });
  bundle.hydrate();
  for (const island of islands) bundle[String(island.dataset.component)](island);
}
