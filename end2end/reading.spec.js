// Who is reading now, and where they came from.
import { USER_AGENT } from "./support/chromium.js";
import { expect, expectOutcome, openLivePage, setUpEditor, test } from "./support/index.js";

const readers = (site) => site.getMetric("readers");

// With storage of their own, and so a token of their own.
async function createReader(browser, options = {}) {
  const context = await browser.newContext({ userAgent: USER_AGENT, locale: "en-GB", ...options });
  return context.newPage();
}

test("readers arrive and leave on a second instance's board", async ({ page, browser, site }) => {
  const second = await site.startSecondInstance();
  try {
    await openLivePage(page, `${second.url}/popular?window=reading`);
    const board = page.locator(".board-views");
    const [first, korean] = [await createReader(browser), await createReader(browser, { locale: "ko-KR" })];
    await first.goto(`${site.url}/articles/a`);
    await expect(board).toHaveText(["1"]);
    await korean.goto(`${site.url}/articles/a`);
    await expect(board).toHaveText(["2"]);
    await expect(first.locator("#readers")).toHaveText("2 reading now");
    await expect(korean.locator("#readers")).toHaveText("2명이 보는 중");

    const otherTab = await first.context().newPage();
    await otherTab.goto(`${site.url}/articles/a`);
    await expectOutcome(otherTab, "duplicate");
    await first.reload();
    await expectOutcome(first, "duplicate");
    await korean.goto(`${site.url}/articles/b`);
    await expect(board, "two tabs and a reload are one reader").toHaveText(["1", "1"]);
    await otherTab.goto("about:blank");

    await first.goto("about:blank");
    await expect(page.locator(".board-row a")).toHaveText(["Title of b"]);
    await first.goBack();
    await expect(board).toHaveText(["1", "1"]);
    await Promise.all([first.context().close(), korean.context().close()]);
  } finally {
    await page.close();
    await second.stop();
  }
});

test("a hidden tab is no reader until it is shown again", async ({ site, host, plainBrowser }) => {
  const tab = await plainBrowser.open(`${site.url}/articles/a`);
  await expect.poll(() => readers(site)).toBe(1);
  await plainBrowser.open(host.addPage("/other", ""));
  await expect.poll(() => readers(site)).toBe(0);
  await plainBrowser.show(tab);
  await expect.poll(() => readers(site)).toBe(1);
});

test("a reader with no activity leaves after three minutes, and returns with the next input", async ({ page, site }) => {
  await page.clock.install();
  await page.goto(`${site.url}/articles/a`);
  await expect.poll(() => readers(site)).toBe(1);
  const [beat] = await Promise.all([page.waitForRequest("**/api/heartbeat"), page.clock.fastForward("02:00")]);
  expect(beat.postDataJSON().here).toBe("true");
  await page.clock.fastForward("01:01");
  await expect.poll(() => readers(site)).toBe(0);
  await page.mouse.move(5, 5);
  await expect.poll(() => readers(site)).toBe(1);
});

test("a tagged site shows its readers, and an app's reader moves from item to item", async ({ page, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  await Promise.all([site.put("a"), site.put("b")]);
  await page.goto(host.addPage("/app", `<b data-hotboard-readers></b><script src="${site.url}/hotboard.js"></script>`));
  const board = async () => JSON.parse(await site.call("GET", "/api/v1/rankings?window=reading")).items.map(({ id }) => id);
  for (const id of ["a", "b"]) {
    await page.evaluate((next) => window.hotboard("article", next), id);
    await expect.poll(board).toEqual([id]);
    await expect(page.locator("b")).toHaveText("1");
  }
  await page.addScriptTag({ url: `${site.url}/hotboard.js?kind=article&id=a` });
  await expect.poll(board, { message: "a second run of the script ends the first" }).toEqual(["a"]);
  await page.evaluate(() => history.pushState(null, "", "/elsewhere"));
  await expect.poll(board).toEqual([]);
});

test("the overview shows readers, referrers and campaigns as they come", async ({ page, browser, newSite: site, host }) => {
  await site.start("serve", "--allowed-origins", host.url);
  const story = host.addPage(encodeURI("/story?utm_source=Letter&utm_campaign=봄"), `<script src="${site.url}/hotboard.js" data-kind="article" data-id="a"></script>`);
  await site.put("a", { url: story });
  await setUpEditor(page, site);

  const [fromSearch, fromFrame] = [await createReader(browser), await createReader(browser)];
  await fromSearch.goto(story, { referer: "http://search.naver.com/search?query=private" });
  await expect(page.locator("#readers strong")).toHaveText("1");
  await expect(page.locator("#referrers tbody a")).toHaveText(["search.naver.com"]);
  await expect(page.locator("#campaigns tbody a")).toHaveText(["letter", "봄"]);

  await fromFrame.goto(host.addPage("/front", `<iframe src="${site.url}/embed"></iframe>`));
  await fromFrame.frameLocator("iframe").getByRole("link").click();
  await expect(page.locator("#sources tr", { hasText: "Board" })).toContainText("50.0%");
  await Promise.all([fromSearch.context().close(), fromFrame.context().close()]);
});

test("the demo shows readers, referrers and an event at once", async ({ page, newSite: site }) => {
  await site.start("demo");
  await page.goto(site.dashboardLink);
  await expect(page.locator("#readers strong")).toHaveText(/^[1-9]\d+$/);
  await expect(page.locator("#referrers")).toContainText("google.com");
  await expect(page.locator("#events")).toContainText(/Rising: .* led by \w+\.\w+/);
});
