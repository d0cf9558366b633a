import { getBoardTitles, expect, expectOutcome, openLivePage, setUpEditor, test } from "./support/index.js";

test("one reader's visit reorders another's open board", async ({ page, browser, site }) => {
  await site.addViews("a", 1);
  await site.addViews("b", 1);
  await openLivePage(page, `${site.url}/popular`);
  await expect(getBoardTitles(page)).toHaveText(["Title of b", "Title of a"]);
  await page.evaluate(() => {
    window.slid = new Promise((resolve) => addEventListener("animationstart", ({ target }) => target.matches(".board-row") && resolve(true)));
  });

  const other = await browser.newPage();
  await other.goto(`${site.url}/articles/a`);
  await expectOutcome(other, "counted");
  await expect(getBoardTitles(page)).toHaveText(["Title of a", "Title of b"]);
  await expect(page.locator(".board-views")).toHaveText(["2", "1"]);
  expect(await page.evaluate(() => window.slid)).toBe(true);
  await other.close();

  await page.emulateMedia({ reducedMotion: "reduce" });
  await expect(page.locator(".board-row").first()).toHaveCSS("animation-name", "none");
});

test("a board says when it is stale, and reconnects by itself", async ({ page, site, consoleErrors }) => {
  consoleErrors.expected = /Failed to load resource/;
  await site.addViews("a", 1);
  await openLivePage(page, `${site.url}/popular`);
  await site.stop();
  await expect(page.getByRole("status")).toHaveText("Not live, reconnecting");
  await expect(getBoardTitles(page)).toHaveText(["Title of a"]);

  await site.start("serve");
  await site.addViews("b", 2);
  await expect(getBoardTitles(page)).toHaveText(["Title of b", "Title of a"]);
  await expect(page.getByRole("status")).toHaveText("Live");
});

test("a detail page follows its count and its rank", async ({ page, site }) => {
  await site.addViews("b", 5);
  await openLivePage(page, `${site.url}/articles/a`);
  await expect(page.locator("#rank")).toHaveText("No. 2 today");
  await site.addViews("a", 9);
  await expect(page.locator("#views")).toHaveText("10");
  await expect(page.locator("#rank")).toHaveText("No. 1 today");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("pages still show boards and counts", async ({ page, site }) => {
    await site.addViews("a", 3);
    await expect(async () => {
      await page.goto(`${site.url}/popular?window=day`);
      expect(await getBoardTitles(page).count()).toBe(1);
    }).toPass();
    await getBoardTitles(page).click();
    await expect(page.locator("#views")).toHaveText("3");
  });
});

test.describe("on a Korean phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true, locale: "ko-KR" });

  test("a reader searches, is counted, sees the board and switches language", async ({ page, site }) => {
    await site.put("단지/1", { title: "은행나무언덕 1단지", group: "마포구", households: 1282 }, "apartment");
    await site.put("단지/2", { title: "강변마을", group: "성동구" }, "apartment");
    await page.goto(site.url);
    await page.getByRole("navigation").getByRole("link", { name: "아파트" }).tap();
    await page.getByLabel("검색").fill("나무언");
    await page.getByRole("button", { name: "보기" }).tap();
    await expect(page.getByRole("heading", { level: 3 })).toHaveText(["은행나무언덕 1단지"]);

    await page.getByRole("link", { name: "은행나무언덕" }).tap();
    await expect(page.getByText("조회수에 반영되었습니다")).toBeVisible();
    await expect(page.getByText("1,282")).toBeVisible();
    await page.getByRole("link", { name: "오늘 1위" }).tap();
    await expect(getBoardTitles(page)).toHaveText(["은행나무언덕 1단지"]);

    await page.getByRole("link", { name: "English" }).tap();
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Popular today: Apartments");
  });
});

test("a broken image is replaced by the cover, a focused card has a ring, and Back has the new count", async ({ page, site, consoleErrors }) => {
  consoleErrors.expected = /status of 404/;
  await site.put("a", { image: "/images/none.png" });
  await page.goto(`${site.url}/articles`);
  const card = page.locator(".card", { hasText: "Title of a" });
  await expect(card.locator("img")).toHaveAttribute("src", /^\/covers\//);
  await page.keyboard.press("Tab");
  await card.getByRole("link").focus();
  await expect(card).toHaveCSS("outline-style", "solid");

  await expect(card).toContainText("0 views");
  await page.keyboard.press("Enter");
  await expect(page.locator("#views")).toHaveText("1");
  await page.goBack();
  await expect(card).toContainText("1 view");
});

test("eight-digit counts, rank 100, a wide table and the wall fit a phone", async ({ page, site }) => {
  const items = Array.from({ length: 100 }, (_, id) => ({ kind: "article", id: `n${id}`, title: "A long title ".repeat(9), views: 12_345_678 + id }));
  await site.call("POST", "/api/v1/items", { items });
  await site.put("a", { body: `${"|Price".repeat(8)}|\n${"|-".repeat(8)}|\n${"|1,234,567".repeat(8)}|` });
  await page.setViewportSize({ width: 360, height: 740 });

  await page.goto(`${site.url}/popular?window=all&limit=100`);
  await expect(page.locator(".board-row")).toHaveCount(100);
  const countOverflowing = (cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length;
  expect(await page.locator(".board-rank, .board-views").evaluateAll(countOverflowing)).toBe(0);
  await page.goto(`${site.url}/popular?window=all&wall=1`);
  expect(await page.locator(".status").evaluate((status) => parseFloat(getComputedStyle(status).fontSize))).toBeGreaterThanOrEqual(12);
  await page.goto(`${site.url}/articles/a`);
  expect((await page.locator(".prose td").first().boundingBox()).height).toBeLessThan(50);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);

  await setUpEditor(page, site);
  for (const path of ["/editor/items?sort=views", "/editor/changes"]) {
    await page.goto(site.url + path);
    await expect(page.locator(".sections [aria-current]")).toBeInViewport({ ratio: 1 });
  }
  await page.goto(`${site.url}/editor/items?sort=views`);
  for (const name of ["State", "Views"]) {
    const { x, width } = await page.getByRole("columnheader", { name }).boundingBox();
    expect(x + width, name).toBeLessThanOrEqual(360);
  }
});
