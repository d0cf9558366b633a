// What depends most on the browser, once more in Firefox. Playwright drives only its own build of
// that, so Puppeteer drives the installed one.
import puppeteer from "puppeteer-core";
import { findProgram } from "./support/chromium.js";
import { expect, test as base } from "./support/index.js";

const test = base.extend({
  firefox: async ({ host: _closedAfterTheBrowser }, use) => {
    const browser = await puppeteer.launch({ browser: "firefox", executablePath: findProgram("firefox") });
    const [tab, errors] = [await browser.newPage(), []];
    tab.on("pageerror", (error) => errors.push(error.message));
    await use(tab);
    await browser.close();
    expect(errors).toEqual([]);
  },
});

// A page that is being replaced has nothing to show yet.
const readTexts = (tab, selector) =>
  expect.poll(() => tab.$$eval(selector, (all) => all.map((element) => element.textContent)).catch(() => null));
const goBack = (tab) => tab.evaluate(() => void setTimeout(() => history.back()));

test("in Firefox, a first load counts, and a reload and Back do not", async ({ firefox, site }) => {
  await firefox.goto(`${site.url}/articles/a`);
  await readTexts(firefox, "[data-hotboard-outcome=counted]").toHaveLength(1);
  await readTexts(firefox, "#readers").toEqual(["1 reading now"]);
  await firefox.reload();
  await readTexts(firefox, "[data-hotboard-outcome=duplicate]").toHaveLength(1);
  await firefox.goto(`${site.url}/articles`);
  await expect.poll(() => site.getMetric("readers")).toBe(0);
  await site.addViews("a", 2);
  await goBack(firefox);
  await readTexts(firefox, "#views").toEqual(["3"]);
  expect(await site.getCountedVisits()).toBe(3);
});

test("in Firefox, a page on another origin counts, and its embedded list moves", async ({ firefox, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  await Promise.all([site.put("a"), site.put("b")]);
  const tags = `<script defer src="${site.url}/hotboard.js" data-kind="article" data-id="a"></script>
    <script defer src="${site.url}/embed.js" data-window="day"></script>`;
  await firefox.goto(host.addPage("/a", tags));
  await readTexts(firefox, ".hotboard-title").toEqual(["Title of a"]);
  await site.addViews("b", 2);
  await readTexts(firefox, ".hotboard-title").toEqual(["Title of b", "Title of a"]);
});

test("in Firefox, the board is live", async ({ firefox, site }) => {
  await site.addViews("a", 1);
  await firefox.goto(`${site.url}/popular`);
  await readTexts(firefox, ".board-row a").toEqual(["Title of a"]);
  await site.addViews("b", 2);
  await readTexts(firefox, ".board-row a").toEqual(["Title of b", "Title of a"]);
});

test("in Firefox, Back to the form never overwrites a colleague", async ({ firefox, site }) => {
  const save = async (field, text) => {
    await firefox.locator(`#${field}`).fill(text);
    await firefox.locator("button[value=save]").click();
    await readTexts(firefox, "#discount").toHaveLength(1);
  };
  await firefox.goto(site.dashboardLink);
  await firefox.type("[name=name]", "editor");
  await firefox.select("select", site.env.HOTBOARD_TIME_ZONE);
  await firefox.type("[type=password]", "a long enough password\n");
  await readTexts(firefox, "#dashboard-status").toHaveLength(1);

  await firefox.goto(`${site.url}/editor/edit?kind=article&id=a`);
  await save("body", "With a misteak");
  await site.put("a", { body: "Corrected" });
  await goBack(firefox);
  await readTexts(firefox, "#body").toHaveLength(1);
  await firefox.locator("#summary").fill("A summary");
  await firefox.locator("button[value=save]").click();
  // A form that was kept whole still has the old text, which then conflicts and is not saved.
  await readTexts(firefox, "#discount, .diff").not.toHaveLength(0);
  expect(JSON.parse(await site.call("GET", "/api/v1/items/article/a")).body).toBe("Corrected");
});
