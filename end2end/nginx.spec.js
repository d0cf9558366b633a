import { once } from "node:events";
import { connect } from "node:tls";
import { getBoardTitles, expect, expectOutcome, openLivePage, setUpEditor, test } from "./support/index.js";

const LISTS = 5000;

test.use({ ignoreHTTPSErrors: true });

// Each is a reader with a connection of their own, which is the most that a list can cost nginx.
async function openList(nginx, updatedSockets) {
  const socket = connect({ host: "127.0.0.1", port: nginx.port, rejectUnauthorized: false });
  socket.write("GET /api/v1/rankings/stream?window=day&limit=1 HTTP/1.1\r\nhost: localhost\r\n\r\n");
  await once(socket, "data");
  socket.on("data", (event) => String(event).includes('"views":1') && updatedSockets.add(socket));
  return socket;
}

test("behind nginx, 5,000 lists stay live while a reader is counted over HTTP/2", async ({ page, site, nginx }) => {
  test.slow();
  const [lists, updatedSockets] = [[], new Set()];
  while (lists.length < LISTS) {
    lists.push(...(await Promise.all(Array.from({ length: 100 }, () => openList(nginx, updatedSockets)))));
  }
  expect(await site.getMetric("open_streams")).toBe(LISTS);

  await openLivePage(page, `${nginx.url}/articles/a`);
  await expectOutcome(page, "counted");
  await expect(getBoardTitles(page)).toHaveText(["Title of a"]);
  expect(await page.evaluate(() => performance.getEntriesByType("navigation")[0].nextHopProtocol)).toBe("h2");
  await expect.poll(() => updatedSockets.size).toBe(LISTS);
  await page.close();
  for (const list of lists) list.destroy();
});

test("behind nginx, readers are told apart and the sign-in cookie is secure", async ({ page, context, site, nginx }) => {
  for (const [address, outcome] of [
    ["203.0.113.1", "counted"],
    ["203.0.113.2", "counted"],
    ["192.0.2.9, 203.0.113.1", "duplicate"],
  ]) {
    const headers = { "x-forwarded-for": address, origin: nginx.url };
    const reply = await page.request.post(`${nginx.url}/api/visit`, { form: { kind: "article", id: "a" }, headers });
    expect(await reply.json()).toEqual({ outcome });
  }
  await setUpEditor(page, { env: site.env, url: nginx.url, dashboardLink: site.dashboardLink.replace(site.url, nginx.url) });
  const cookies = (await context.cookies()).toSorted((first, second) => first.name.localeCompare(second.name));
  expect(cookies).toMatchObject(["hotboard_browser", "hotboard_editor"].map((name) => ({ name, secure: true, httpOnly: true })));
  await page.close();
});
