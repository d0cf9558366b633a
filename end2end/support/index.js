import { test as base, expect } from "@playwright/test";
import { PlainBrowser } from "./chromium.js";
import { Host } from "./host.js";
import { Nginx } from "./nginx.js";
import { Site } from "./site.js";

export { expect };

export const test = base.extend({
  // Not yet started, for tests that choose its flags.
  // oxlint-disable-next-line no-empty-pattern -- Playwright reads this pattern.
  newSite: async ({}, use) => {
    const site = new Site();
    await use(site);
    await site.remove();
  },

  // Serving the articles `a` and `b`.
  site: async ({ newSite }, use) => {
    await newSite.start("serve");
    await newSite.put("a");
    await newSite.put("b");
    await use(newSite);
  },

  host: async ({ newSite }, use) => {
    const host = new Host();
    await host.start(newSite);
    await use(host);
    host.stop();
  },

  nginx: async ({ site }, use) => {
    const nginx = new Nginx();
    await nginx.start(site);
    await use(nginx);
    await nginx.stop();
  },

  // oxlint-disable-next-line no-empty-pattern -- Playwright reads this pattern.
  plainBrowser: async ({}, use) => {
    const browser = new PlainBrowser();
    await browser.start();
    await use(browser);
    await browser.stop();
  },

  // Fails its test on any warning or error in the console, unless the test says to expect it.
  // It asks for the host so that the pages close before the servers do.
  consoleErrors: [
    async ({ context, host: _closedAfterThePages }, use) => {
      const consoleErrors = { lines: [], expected: /^$/ };
      context.on("console", (line) => ["error", "warning"].includes(line.type()) && consoleErrors.lines.push(line.text()));
      context.on("weberror", (error) => consoleErrors.lines.push(error.error().message));
      context.on("dialog", (dialog) => consoleErrors.lines.push(`dialog: ${dialog.message()}`));
      await use(consoleErrors);
      await context.close();
      expect(consoleErrors.lines.filter((line) => !consoleErrors.expected.test(line))).toEqual([]);
    },
    { auto: true },
  ],
});

export async function expectOutcome(page, outcome) {
  await expect(page.locator("[data-hotboard-outcome]")).toHaveAttribute("data-hotboard-outcome", outcome);
}

export function getBoardTitles(page) {
  return page.locator(".board-row a");
}

// Opens a page and waits until its board follows the stream.
export async function openLivePage(page, url) {
  await Promise.all([page.waitForResponse(/\/live\?/), page.goto(url)]);
}

export async function setUpEditor(page, site) {
  await page.goto(site.dashboardLink);
  await page.getByLabel("Name", { exact: true }).fill("editor");
  await page.getByLabel("Time zone").selectOption(site.env.HOTBOARD_TIME_ZONE);
  await page.getByLabel("Password").fill("a long enough password");
  await page.getByRole("button", { name: "Set up" }).click();
  await expect(page).toHaveURL(`${site.url}/editor`);
}
