// Pages that are loaded but hidden. Playwright is not attached, so the host's pages navigate by script.
import { expect, test } from "./support/index.js";

// The page requests its WebAssembly two round trips after its deferred scripts start. So a visit that the counting script
// sent would have reached the host first.
async function expectNoVisitFromHiddenPage(site, host) {
  await expect.poll(() => host.countRequests("/hotboard.wasm")).toBeGreaterThan(0);
  expect(host.countRequests("/api/visit")).toBe(0);
  expect(await site.getMetric("visits_total")).toBe(0);
}

test("prefetched and prerendered pages count only once they are opened", async ({ site, host, plainBrowser }) => {
  const rules = { prefetch: [{ urls: ["/articles/b"] }], prerender: [{ urls: ["/articles/a"] }] };
  const list = `<script type="speculationrules">${JSON.stringify(rules)}</script>
    <script>setInterval(async () => (await fetch("/go")).ok && (location = "/articles/a"), 200)</script>`;
  await plainBrowser.open(host.addPage("/list", list));
  await expect.poll(() => host.requests).toContainEqual({ path: "/articles/b", purpose: "prefetch" });
  await expect.poll(() => host.requests).toContainEqual({ path: "/hotboard.js", purpose: "prefetch;prerender" });
  await expectNoVisitFromHiddenPage(site, host);

  host.addPage("/go", "");
  await expect.poll(() => site.getCountedVisits()).toBe(1);
  expect(host.countRequests("/articles/a"), "the prerendered page is the one that was shown").toBe(1);
});

test("a background tab counts only once it is shown", async ({ site, host, plainBrowser }) => {
  const opener = `<script>fetch("/ready"); setInterval(() => document.hidden && (location = "/articles/a"), 200)</script>`;
  const tab = await plainBrowser.open(host.addPage("/opener", opener));
  await expect.poll(() => host.countRequests("/ready")).toBe(1);
  await plainBrowser.open(host.addPage("/other", ""));
  await expect.poll(() => host.countRequests("/hotboard.js")).toBeGreaterThan(0);
  await expectNoVisitFromHiddenPage(site, host);

  await plainBrowser.show(tab);
  await expect.poll(() => site.getCountedVisits()).toBe(1);
});

test("ten open boards hold one stream, and each reconnects when shown", async ({ site, host, plainBrowser }) => {
  const tabs = [];
  for (let limit = 11; limit <= 20; limit++) {
    tabs.push(await plainBrowser.open(`${host.url}/popular?limit=${limit}`));
    await expect.poll(() => host.countRequests(`/live?limit=${limit}&window=now`)).toBe(1);
  }
  await expect.poll(() => site.getMetric("open_streams")).toBe(1);
  await plainBrowser.show(tabs[0]);
  await expect.poll(() => host.countRequests("/live?limit=11&window=now")).toBe(2);
});
