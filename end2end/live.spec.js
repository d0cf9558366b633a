import { getBoardTitles, expect, openLivePage, setUpEditor, test } from "./support/index.js";

// A small seeded generator, so that a failure can be repeated.
function createRandom(seed) {
  return (below) => (seed = (seed * 48271) % 2147483647) % below;
}

test("a board keeps its order through random updates and reconnects", async ({ page, site, consoleErrors }) => {
  consoleErrors.expected = /Failed to load resource/;
  const ids = [..."abcdefghxy"];
  const views = Object.fromEntries(ids.map((id) => [id, 0]));
  for (const id of ids) await site.put(id);
  const addViews = async (counts) => {
    await site.addViewsOf(counts);
    for (const [id, count] of Object.entries(counts)) views[id] += count;
  };
  const hidden = new Set();
  const expectBoard = async () => {
    // Of two items with equal views, the later one leads.
    const shown = ids.filter((id) => views[id] > 0 && !hidden.has(id)).toReversed();
    const top = shown.toSorted((one, other) => views[other] - views[one]).slice(0, 6);
    await expect(getBoardTitles(page)).toHaveText(top.map((id) => `Title of ${id}`));
    await expect(page.locator(".board-views")).toHaveText(top.map((id) => String(views[id])));
    await expect(page.locator(".board-rank")).toHaveText(top.map((_, place) => String(place + 1)));
  };

  await addViews({ a: 3, b: 2, c: 1 });
  await openLivePage(page, `${site.url}/popular?window=day&limit=6`);
  await expectBoard();
  await addViews({ x: 7, y: 6, c: 4, b: 2 });
  await expectBoard();

  const random = createRandom(7);
  for (let round = 1; round <= 40; round++) {
    if (round % 15 === 0) {
      await site.stop();
      await site.start("serve");
    }
    const id = ids[random(ids.length)];
    if (!hidden.delete(id)) hidden.add(id);
    await site.put(id, { hidden: hidden.has(id) });
    await addViews(Object.fromEntries(ids.filter(() => random(2)).map((each) => [each, 1 + random(12)])));
    await expectBoard();
  }
});

const lists = {
  board: async ({ page, site }) => openLivePage(page, `${site.url}/popular?window=day&limit=3`),
  "embedded list": async ({ page, site, host }) => page.goto(host.addPage("/", `<body><script defer src="${site.url}/embed.js" data-limit="3"></script>`)),
  overview: async ({ page, site }) => setUpEditor(page, site),
};

for (const [name, open] of Object.entries(lists)) {
  test(`the ${name} goes on updating, and the focus stays on an item that moves`, async ({ page, site, host }) => {
    await site.put("c");
    await site.addViewsOf({ a: 2, b: 1 });
    await open({ page, site, host });
    const links = page.locator(":is(.board-row, .hotboard, #top) a", { hasText: "Title of" });
    await expect(links).toHaveText(["Title of a", "Title of b"]);
    await links.first().focus();

    for (const [counts, order] of [[{ b: 2, c: 4 }, "cba"], [{ a: 5 }, "acb"]]) {
      await site.addViewsOf(counts);
      await expect(links).toHaveText([...order].map((id) => `Title of ${id}`));
      await expect(page.locator(":focus")).toHaveText("Title of a");
    }
    await site.put("a", { hidden: true });
    await expect(links).toHaveText(["Title of c", "Title of b"]);
    await expect(page.locator("a:focus")).toHaveCount(0);
  });
}

test("the overview's date and the board's Earlier link follow midnight", async ({ page, context, newSite: site }) => {
  test.slow();
  const { today, tomorrow } = site.scheduleMidnightSoon();
  await site.start("serve");
  await setUpEditor(page, site);
  const board = await context.newPage();
  await openLivePage(board, `${site.url}/popular?window=day&kind=article`);
  const [heading, earlier] = [page.getByRole("heading", { level: 1 }), board.getByRole("link", { name: "Earlier" })];
  const buildDayPattern = (date) => new RegExp(`^${Number(date.slice(8))} `);
  await expect(heading).toHaveText(buildDayPattern(today));
  await expect(earlier).not.toHaveAttribute("href", new RegExp(today));

  await expect(heading).toHaveText(buildDayPattern(tomorrow), { timeout: 120_000 });
  await expect(earlier).toHaveAttribute("href", `/popular?kind=article&window=day&at=${today}`);
  await earlier.click();
  await expect(board.getByRole("status")).toHaveText("Late views may still arrive");

  await site.put("a");
  await site.call("POST", "/api/v1/visits", { visits: [{ kind: "article", id: "a", member: "m", at: new Date(Date.now() - 3600_000) }] });
  await expect(getBoardTitles(board)).toHaveText(["Title of a"]);
});
