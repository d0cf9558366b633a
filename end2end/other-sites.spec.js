import { expect, expectOutcome, setUpEditor, test } from "./support/index.js";

const buildCountingTag = (site, attributes) =>
  `<span data-hotboard-outcome></span><script defer src="${site.url}/hotboard.js" ${attributes}></script>`;

test("a page on another origin counts, shows totals, and its embedded list moves", async ({ page, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  await site.put("a", { url: `${host.url}/a` });
  await site.put("b");
  await site.addViews("b", 2);
  await site.addViews("a", 1);
  const body = `${buildCountingTag(site, 'data-kind="article" data-id="a"')}
    <b data-hotboard-views></b><b data-hotboard-views="b"></b>
    <style>.hotboard { --hotboard-accent: rgb(1, 2, 3) }</style>
    <script defer src="${site.url}/embed.js" data-window="day"></script>`;
  await page.goto(host.addPage("/a", body));
  await expectOutcome(page, "counted");
  await expect(page.locator("b")).toHaveText(["2", "2"]);
  await expect(page.locator(".hotboard-title")).toHaveText(["Title of b", "Title of a"]);

  await site.addViews("a", 1);
  await expect(page.locator(".hotboard-title")).toHaveText(["Title of a", "Title of b"]);
  await expect(page.locator(".hotboard-title").first()).toHaveAttribute("href", `${host.url}/a`);
  await expect(page.locator(".hotboard-rank").first()).toHaveCSS("color", "rgb(1, 2, 3)");

  // As a single-page app does on navigation.
  expect(await page.evaluate(() => window.hotboard("article", "b"))).toBe("counted");

  await page.goto(host.addPage("/plain", `<iframe src="${site.url}/embed?window=day&limit=1"></iframe>`));
  await expect(page.frameLocator("iframe").getByRole("listitem")).toHaveCount(1);
});

test("without an id, the script finds the item by the page's canonical URL", async ({ page, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  await site.put("a", { url: "https://example.com/2027/story/" });
  const body = `<link rel="canonical" href="https://example.com/2027/story">${buildCountingTag(site, 'data-kind="article"')}`;
  await page.goto(host.addPage("/amp?utm_source=x", body));
  await expectOutcome(page, "counted");
});

test("a page whose canonical tag names the home page counts for itself, and shows its own total", async ({ page, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  await site.put("home", { url: host.url, views: 500 });
  await site.put("story", { url: `${host.url}/story`, views: 7 });
  const body = `<link rel="canonical" href="/"><b data-hotboard-views></b>${buildCountingTag(site, 'data-kind="article"')}`;
  await page.goto(host.addPage("/story", body));
  await expectOutcome(page, "counted");
  await expect(page.locator("b")).toHaveText(/^[78]$/);
});

test("the dashboard shows why a test visit did not count, and adds an unknown id", async ({ page, browser, site, host }) => {
  const reader = await browser.newPage();
  await Promise.all([reader.waitForResponse("**/api/visit"), reader.goto(host.addPage("/a", buildCountingTag(site, 'data-kind="article" data-id="a"')))]);
  await reader.goto(`${site.url}/articles/a`);
  expect(await reader.evaluate(() => window.hotboard("article", "not-yet"))).toBe("unknown_item");
  await reader.evaluate(async () => {
    await window.hotboard("artikel", "a");
    for (let visits = 0; visits < 25; visits++) await window.hotboard("article", "a");
    await window.hotboard("popup", `https://example.com/${"x".repeat(900)}`);
  });
  await reader.close();

  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Connect" }).click();
  await expect(page.getByRole("row", { name: host.url })).toContainText("not in --discover or --allowed-origins");
  await expect(page.getByRole("row", { name: "artikel" })).toContainText("check data-kind");
  for (const table of await page.locator(".panels [role=group]").all()) {
    expect(await table.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  }
  await page.getByRole("row", { name: "not-yet" }).getByRole("link", { name: "Add" }).click();
  await expect(page.getByLabel("ID", { exact: true })).toHaveValue("not-yet");
});
