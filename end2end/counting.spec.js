import { expect, expectOutcome, test } from "./support/index.js";

test("a first load counts, and reloads, Back and Forward do not", async ({ page, site }) => {
  await site.addViews("a", 4);
  await page.goto(`${site.url}/articles`);
  await page.getByRole("link", { name: "Title of a" }).click();
  await expect(page.getByText("Your view was counted")).toBeVisible();
  await expect(page.locator("#views")).toHaveText("5");

  for (let reloads = 0; reloads < 5; reloads++) {
    await page.reload();
    await expect(page.getByText("You were counted already")).toBeVisible();
  }
  await page.goBack();
  await page.goForward();
  await expectOutcome(page, "duplicate");
  await expect(page.locator("#views")).toHaveText("5");
  expect(await site.getCountedVisits()).toBe(5);
});

test("a visit counts without WebAssembly", async ({ page, site }) => {
  await page.route("**/*.wasm", () => {});
  await page.goto(`${site.url}/articles/a`, { waitUntil: "commit" });
  await expectOutcome(page, "counted");
  await expect(page.locator("#views")).toHaveText("1");
});

test("with storage blocked, ten loads count once", async ({ page, site }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Access is denied", "SecurityError");
    };
    for (const name of ["localStorage", "sessionStorage"]) Object.defineProperty(window, name, { get });
  });
  for (let loads = 0; loads < 10; loads++) {
    await page.goto(`${site.url}/articles/a`);
    await expectOutcome(page, loads ? "duplicate" : "counted");
  }
});

test("a cookieless site stores nothing in the browser", async ({ page, context, newSite }) => {
  await newSite.start("serve", "--cookieless");
  await newSite.put("a");
  await page.goto(`${newSite.url}/articles/a`);
  await expectOutcome(page, "counted");
  expect(await context.storageState()).toEqual({ cookies: [], origins: [] });
});

test("a token is replaced after two idle days", async ({ page, site }) => {
  const getTokenAfter = async (hours) => {
    await page.clock.setFixedTime(Date.now() + hours * 3600_000);
    const [visit] = await Promise.all([page.waitForRequest("**/api/visit"), page.goto(`${site.url}/articles/a`)]);
    return visit.postDataJSON().token;
  };
  const first = await getTokenAfter(0);
  expect(await getTokenAfter(47)).toBe(first);
  expect(await getTokenAfter(47 + 49)).not.toBe(first);
});

for (const repeatWindow of ["1d", "off"]) {
  test(`a visit is retried until it is answered, and counts once with the window ${repeatWindow}`, async ({ page, newSite, consoleErrors }) => {
    consoleErrors.expected = /Failed to load resource/;
    await newSite.start("serve", "--repeat-window", repeatWindow);
    await newSite.put("a");
    const failures = [
      (route) => route.fulfill({ status: 503 }),
      (route) => route.abort(),
      // The server has counted it, but the reply is lost.
      (route) => route.fetch().then(() => route.abort()),
    ];
    await page.route("**/api/visit", (route) => (failures.length ? failures.shift()(route) : route.continue()));
    await page.goto(`${newSite.url}/articles/a`);
    await expectOutcome(page, "duplicate");
    expect(await newSite.getCountedVisits()).toBe(1);
  });
}

test("a page that a CDN kept still counts, and shows the current number", async ({ page, site, host }) => {
  host.pages.set("/articles/a", await site.call("GET", "/articles/a"));
  await site.addViews("a", 1000);
  await page.goto(`${host.url}/articles/a`);
  await expectOutcome(page, "counted");
  await expect(page.locator("#views")).toHaveText("1,001");
});
