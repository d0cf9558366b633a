import { getBoardTitles, expect, openLivePage, test } from "./support/index.js";

const LONG = "A title that is long enough to take more than two lines on a phone, and that goes on for a while after those";

test.use({ viewport: { width: 390, height: 1600 } });

// Records the elements of every layout shift from now on. The result asserts that there were none.
async function watchShifts(page) {
  await page.evaluate(async () => {
    await document.fonts.ready;
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    window.shiftedElements = [];
    const describeSource = ({ node }) => (node?.parentElement && node.nodeType === Node.TEXT_NODE ? node.parentElement : node)?.outerHTML?.slice(0, 80);
    const recordShifts = (shifts) => window.shiftedElements.push(...shifts.getEntries().flatMap((shift) => shift.sources.map(describeSource)));
    new PerformanceObserver(recordShifts).observe({ type: "layout-shift" });
  });
  return async () => {
    await page.evaluate(async () => {
      const isFinite = (animation) => animation.effect.getComputedTiming().endTime < Infinity;
      await Promise.allSettled(document.getAnimations().filter(isFinite).map((animation) => animation.finished));
      // A shift is reported in a task after its frame.
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    });
    expect(await page.evaluate(() => window.shiftedElements)).toEqual([]);
  };
}

// An empty list fills, its counts gain digits, and long and short titles change ranks.
async function reorderBoard(site, titles) {
  await site.put("c", { title: LONG });
  for (const [id, count, first] of [
    ["a", 2, "Title of a"],
    ["c", 30, LONG],
    ["b", 1000, "Title of b"],
    ["a", 999, "Title of a"],
  ]) {
    await site.addViews(id, count);
    await expect(titles.first()).toHaveText(first);
  }
}

for (const path of ["/", "/popular", "/articles/a"]) {
  test(`live updates move nothing on ${path}`, async ({ page, site }) => {
    await openLivePage(page, site.url + path);
    const expectNoShift = await watchShifts(page);
    await reorderBoard(site, getBoardTitles(page));
    await expectNoShift();
  });
}

test("an embedded list moves nothing when its rows come, or change", async ({ page, site, host }) => {
  const rowsGate = Promise.withResolvers();
  await page.route(/rankings\/streams/, (route) => rowsGate.promise.then(() => route.continue()));
  const list = `<script defer src="${site.url}/embed.js" data-limit="3"></script>`;
  await page.goto(host.addPage("/", `<meta name="viewport" content="width=device-width"><body>${list}<p>What follows.</p>`));
  const expectNoShift = await watchShifts(page);
  rowsGate.resolve();
  await reorderBoard(site, page.locator(".hotboard-title"));
  await expectNoShift();
});
