import axe from "axe-core";
import { getBoardTitles, expect, openLivePage, setUpEditor, test } from "./support/index.js";

const PUBLIC = ["/", "/popular", "/popular?wall=1", "/popular?from=2026-12-01&group=서울&facet=tags:역세권", "/articles", "/apartments", "/popups", "/embed", "/api/docs", "/editor/sign-in"];
const DASHBOARD = ["", "/reports", "/items", "/import", "/import-views", "/connect", "/alerts", "/referred?referrer=t.co", "/kinds", "/people", "/settings", "/password", "/changes"].map((path) => `/editor${path}`);

function listPages(kind, id) {
  const query = new URLSearchParams({ kind, id });
  return [`/${kind}s/${encodeURIComponent(id)}`, `/editor/item?${query}`, `/editor/edit?${query}`];
}

const looks = {
  "a light desktop in English": { viewport: { width: 1280, height: 900 }, colorScheme: "light" },
  "a dark phone in Korean": { viewport: { width: 360, height: 740 }, colorScheme: "dark", locale: "ko-KR" },
};

for (const [name, look] of Object.entries(looks)) {
  test.describe(name, () => {
    test.use({ ...look, reducedMotion: "reduce" });

    test("every page is accessible and fits its screen", async ({ page, newSite: site, consoleErrors }) => {
      test.slow();
      consoleErrors.expected = /status of 404/;
      await site.start("demo");
      await page.goto(site.dashboardLink);
      const paths = [...PUBLIC, ...DASHBOARD, "/articles/none"];
      for (const kind of ["article", "apartment", "popup"]) {
        const { items } = JSON.parse(await site.call("GET", `/api/v1/rankings?window=all&kind=${kind}`));
        paths.push(...listPages(kind, items[0].id));
      }
      for (const path of paths) {
        await page.goto(site.url + path);
        await page.evaluate(axe.source);
        const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        // The plain list is transparent, and takes its colours from the page that frames it.
        const found = serious.filter(({ id }) => path !== "/embed" || id !== "color-contrast");
        expect.soft(found.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), path).toEqual([]);
        expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(look.viewport.width);
      }
    });
  });
}

test("text full of markup stays text everywhere", async ({ page, site, host }) => {
  const text = `</title></textarea></script>'"><x-injected><img src=x onerror=alert(1)><!--placeholder board-->&amp;`;
  await openLivePage(page, `${site.url}/popular`);
  const fields = { title: text, group: text, tags: [text], summary: text, body: `${text} [link](javascript:alert(1))` };
  await site.put(text, { ...fields, author: text });
  await site.put(text, { ...fields, address: text }, "apartment");
  await site.put(text, { ...fields, address: text }, "popup");
  await site.addViews(text, 20);
  await expect(getBoardTitles(page)).toHaveText([text]);

  await setUpEditor(page, site);
  const own = ["article", "apartment", "popup"].flatMap((kind) => listPages(kind, text));
  const searches = ["/articles?q=", "/popular?group="].map((path) => path + encodeURIComponent(text));
  for (const path of [...PUBLIC, ...DASHBOARD, ...own, ...searches]) {
    await page.goto(site.url + path);
    await expect(page.locator("x-injected, img[onerror], a[href^=javascript]"), path).toHaveCount(0);
  }
  await page.goto(site.url + own[0]);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(text);
  await expect(page).toHaveTitle(`${text} · Hotboard`);
  await page.goto(site.url + own[2]);
  await expect(page.getByLabel("Body")).toHaveValue(fields.body);
  await page.goto(host.addPage("/list", `<h2>Most read</h2><script defer src="${site.url}/embed.js"></script>`));
  await expect(page.locator(".hotboard-title")).toHaveText([text]);
});
