import { expect, expectOutcome, setUpEditor, test } from "./support/index.js";

const OUTCOME = "<span data-hotboard-outcome></span>";
const buildCountingTag = (site) => `${OUTCOME}<script defer src="${site.url}/hotboard.js" data-kind="article"></script>`;
const buildListTag = (site, attributes = "") => `<script defer src="${site.url}/embed.js" ${attributes}></script>`;

test("an empty site, one flag and two tags give a list that moves", async ({ page, browser, newSite: site, host }) => {
  host.isWholeSite = true;
  await site.start("serve", "--discover", host.url);
  const addPost = (path, title) => host.addPage(path, `<h1>${title}</h1>${buildCountingTag(site)}${buildListTag(site)}`, `<title>${title}</title>`);
  const [market, bridge] = [addPost("/market/", "The night market"), addPost("/bridge/", "새 다리")];

  await page.goto(market);
  await expect(page.locator(".hotboard li")).toHaveText(["1The night market1"]);
  for (let readers = 0; readers < 2; readers++) {
    const reader = await browser.newPage();
    await reader.goto(bridge);
    await expectOutcome(reader, "counted");
    await reader.close();
  }
  await expect(page.locator(".hotboard li")).toHaveText(["1새 다리2", "2The night market1"]);
  await page.getByRole("link", { name: "새 다리" }).click();
  await expect(page).toHaveURL(bridge);
});

test("an editor is staff on a site of the same domain, and by a link on any other", async ({ page, newSite: site, host }) => {
  const elsewhere = host.url.replace("127.0.0.1", "localhost");
  await site.start("serve", "--allowed-origins", `${host.url},${elsewhere}`);
  await site.put("near", { url: host.addPage("/near", buildCountingTag(site)) });
  await site.put("far", { url: `${elsewhere}/far` });
  host.addPage("/far", buildCountingTag(site));
  await page.goto(`${elsewhere}/far#hotboard-staff=guessed`);
  await expectOutcome(page, "counted");

  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Connect" }).click();
  await page.getByRole("link", { name: `Stop counting this browser on ${elsewhere}` }).click();
  await expectOutcome(page, "staff");
  await expect(page).toHaveURL(`${elsewhere}/far`);
  for (const address of [`${host.url}/near`, `${elsewhere}/far`]) {
    await page.goto(address);
    await expectOutcome(page, "staff");
  }
});

test("eight lists share one stream, which is open only while one is on screen", async ({ page, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  await site.put("a", { url: `${host.url}/a` });
  await site.put("b");
  await site.addViews("b", 2);
  const lists = Array.from({ length: 8 }, (_, place) => buildListTag(site, `data-limit="${place + 1}"`)).join("");
  const open = new Set();
  page.on("request", (request) => request.url().includes("/stream") && open.add(request));
  page.on("requestfailed", (request) => open.delete(request));
  await page.goto(host.addPage("/a", `<body><div style="height: 5000px"></div>${lists}${buildCountingTag(site)}`));
  await expectOutcome(page, "counted");
  await expect(page.locator(".hotboard li:first-child a")).toHaveText(Array(8).fill("Title of b"));
  await expect.poll(() => open.size).toBe(0);

  await page.locator(".hotboard").first().scrollIntoViewIfNeeded();
  await site.addViews("a", 5);
  await expect(page.locator(".hotboard li:first-child a")).toHaveText(Array(8).fill("Title of a"));
  expect(open.size).toBe(1);
});

test("totals of many long Korean ids come in requests that nginx accepts", async ({ page, site, host }) => {
  const ids = Array.from({ length: 60 }, (_, no) => `${"한".repeat(190)}${no}`);
  await site.put(ids[59], { views: 7 });
  const lengths = [];
  page.on("request", (request) => lengths.push(request.url().length));
  const totals = ids.map((id) => `<b data-hotboard-views="${id}"></b>`).join("");
  await page.goto(host.addPage("/", `${totals}<script src="${site.url}/hotboard.js"></script>`));
  await expect(page.locator("b")).toHaveText([...Array(59).fill("0"), "7"]);
  expect(Math.max(...lengths)).toBeLessThan(8000);
});

test("a list fills the owner's template with text, and leaves out its own page", async ({ page, site, host }) => {
  await site.put("a", { url: `${host.url}/a` });
  await site.put("b", { image: `${site.url}/favicon.svg`, summary: "<i>b</i>" });
  await site.put("c");
  await site.addViewsOf({ a: 3, b: 2, c: 1 });
  const template = `<template><a><img alt="" data-field="image"><b data-field="rank"></b> <span data-field="summary"></span></a></template>`;
  await page.goto(host.addPage("/a", `<body>${buildListTag(site, "data-exclude-current")}${template}`));
  await expect(page.locator(".hotboard li")).toHaveText(["1 <i>b</i>", "2"]);
  await expect(page.locator(".hotboard img:visible")).toHaveAttribute("src", `${site.url}/favicon.svg`);
  await expect(page.locator(".hotboard a").first()).toHaveAttribute("href", `${site.url}/articles/b`);
});

test("a list says why it is empty, and otherwise keeps its last rows", async ({ page, site, host, consoleErrors }) => {
  consoleErrors.expected = /Failed to load resource/;
  await site.addViews("a", 1);
  await page.route("**/streams?*", (route) => route.abort());
  await page.goto(host.addPage("/", `<body>${buildListTag(site, 'data-window="fortnight"')}${buildListTag(site)}`));
  const messages = page.locator(".hotboard-message:visible");
  await expect(messages).toHaveText([/cannot be loaded/, /cannot be loaded/]);
  await page.unroute("**/streams?*");
  await expect(messages).toHaveText([/fortnight/]);
  await expect(page.locator(".hotboard-title")).toHaveText(["Title of a"]);

  await site.stop();
  await expect(page.locator(".hotboard[data-stale] .hotboard-title")).toHaveText(["Title of a"]);
  await expect(messages).toHaveCount(1);
});

const ways = {
  "in the head": (url) => `<script src="${url}/hotboard.js" data-kind="article"></script><script src="${url}/embed.js" data-target="#here"></script>`,
  "as modules": (url) =>
    `<script type="module" src="${url}/hotboard.js" data-kind="article"></script><script type="module" src="${url}/embed.js" data-target="#here"></script>`,
  "from a tag manager": (url) => `<script>addEventListener("load", () => {
    for (const src of ["${url}/hotboard.js?kind=article", "${url}/embed.js?target=%23here"]) {
      document.head.append(Object.assign(document.createElement("script"), { src }));
    }
  })</script>`,
};

for (const [way, tags] of Object.entries(ways)) {
  test(`the tags work ${way}`, async ({ page, newSite: site, host }) => {
    await site.start("serve", "--allowed-origins", host.url);
    await site.put("a", { url: "https://example.com/a" });
    const body = `<link rel="canonical" href="https://example.com/a"><body><b data-hotboard-views></b><div id="here"></div>`;
    await page.goto(host.addPage("/copy", body, `<title>Host</title>${tags(site.url)}`));
    await expect(page.locator("#here li")).toHaveText(["1Title of a1"]);
    await expect(page.locator("b")).toHaveText("1");
  });
}

test("Connect builds a list's tag, and shows the list", async ({ page, site, host }) => {
  await site.put("c", { group: 'Say "hi"' });
  await site.addViewsOf({ a: 2, c: 1 });
  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Connect" }).click();
  await expect(page.locator(".hotboard-title")).toHaveText(["Title of a", "Title of c"]);
  await page.getByLabel("Group").fill('Say "hi"');
  await page.getByRole("button", { name: "Show" }).click();
  await expect(page.locator(".hotboard-title")).toHaveText(["Title of c"]);
  const tag = await page.locator("#list-tag").textContent();
  expect(tag).toContain('embed.js" data-window="day" data-group="Say &quot;hi&quot;" data-limit="5">');
  await page.goto(host.addPage("/", `<body>${tag}`));
  await expect(page.locator(".hotboard-title")).toHaveText(["Title of c"]);
});

test("the dashboard checks a table of past views, imports it and undoes that", async ({ page, site }) => {
  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Import", exact: true }).click();
  await page.getByRole("link", { name: "Import past views" }).click();
  const createCsvFile = (name, text) => ({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
  await page.getByLabel("Files").setInputFiles([createCsvFile("one.csv", "id,views\na,5\nlost,3"), createCsvFile("two.csv", "id,views\na,2")]);
  await page.getByRole("button", { name: "Check" }).click();
  await expect(page.getByRole("row", { name: "lost" })).toBeVisible();
  await page.getByRole("button", { name: "Import" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "one.csv, two.csv" })).toContainText("Views: 7");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.getByText("Past imports")).toHaveCount(0);
});
