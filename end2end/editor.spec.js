import { readFileSync } from "node:fs";
import { getBoardTitles, expect, expectOutcome, openLivePage, setUpEditor, test } from "./support/index.js";

const PICTURE = Buffer.from("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=", "base64");
const clickButton = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("an editor's day", async ({ page, context, browser, site, consoleErrors }) => {
  const title = "=한강 야시장, 다시 열린다";
  const board = await browser.newPage();
  await site.addViews("a", 5);
  await openLivePage(board, `${site.url}/popular?window=day`);
  await setUpEditor(page, site);
  const overview = await context.newPage();
  await overview.goto(`${site.url}/editor`);

  await test.step("a failed save keeps what was typed", async () => {
    consoleErrors.expected = /status of 422/;
    await page.getByRole("link", { name: "Items" }).click();
    await page.getByRole("link", { name: "New article" }).click();
    await page.getByLabel("Title").fill(title);
    await page.getByLabel("Body").fill("It opens **on Friday**.");
    await page.getByLabel("Upload a picture").setInputFiles({ name: "night.gif", mimeType: "image/gif", buffer: PICTURE });
    await clickButton(page, "Save draft");
    await expect(page.getByLabel("ID", { exact: true })).toHaveAccessibleDescription("ID: This is required.");
    await expect(page.getByLabel("Title")).toHaveValue(title);
  });

  await test.step("a half-typed schedule is not taken for none", async () => {
    await page.getByLabel("ID", { exact: true }).fill("night-market");
    await page.getByLabel("Publish at").pressSequentially("11");
    await clickButton(page, "Publish");
    await expect(page.getByLabel("Publish at")).toBeFocused();
    await page.getByLabel("Publish at").fill("2020-01-01T09:00");
  });

  await test.step("preview and publish", async () => {
    await clickButton(page, "Preview");
    await expect(page.locator("#preview strong")).toHaveText("on Friday");
    consoleErrors.expected = /status of 422|^dialog: $/;
    page.on("dialog", (dialog) => dialog.accept());
    for (const language of ["한국어", "English"]) {
      await page.getByRole("link", { name: language }).click();
      await page.reload();
      await expect(page.locator("#preview strong")).toHaveText("on Friday");
    }
    await clickButton(page, "Publish");
    await page.getByRole("link", { name: "Open page" }).click();
    await expectOutcome(page, "staff");
    await page.locator("img.cover").evaluate((picture) => picture.decode());
  });

  await test.step("watch it rise", async () => {
    await site.addViews("night-market", 40);
    await expect(getBoardTitles(board)).toHaveText([title, "Title of a"]);
    await expect(overview.locator("#rising a", { hasText: title })).toBeVisible();
    await expect(overview.locator("#figures strong").first()).toHaveText("45");
    await page.goto(`${site.url}/editor/item?kind=article&id=night-market`);
    await page.getByRole("img", { name: /: .* 40$/ }).last().focus();
    await expect(page.locator(":focus .chart-value")).toBeVisible();
  });

  await test.step("hide it, and undo that", async () => {
    await page.getByLabel("Why hide").fill("Checking a complaint");
    await clickButton(page, "Hide");
    await expect(getBoardTitles(board)).toHaveText(["Title of a"]);
    await clickButton(page, "Put back on the boards");
    await expect(getBoardTitles(board)).toHaveText([title, "Title of a"]);
  });

  await test.step("discount its hour, and undo that", async () => {
    await page.getByRole("checkbox").first().check();
    await page.getByLabel("Why discount").fill("Rigged");
    await clickButton(page, "Discount");
    await expect(board.locator(".board-views")).toHaveText(["5"]);
    site.run("audit");
    await clickButton(page, "Undo");
    await expect(board.locator(".board-views")).toHaveText(["40", "5"]);
  });

  await test.step("export the day, read the log and sign out", async () => {
    await page.getByRole("link", { name: "Reports" }).click();
    const [download] = await Promise.all([page.waitForEvent("download"), page.locator("a[href*='csv=items']").click()]);
    expect(readFileSync(await download.path(), "utf8")).toContain(`\ufeffRank,Item,Group,Kind,ID,Views\n1,"'${title}",,Article,night-market,40\n`);

    await page.getByRole("link", { name: "Log" }).click();
    await expect(page.getByRole("row")).toContainText(["restored", "discounted", "unhid", "Checking a complaint", "created"]);
    await overview.close();
    await clickButton(page, "Sign out");
    await page.goto(`${site.url}/editor/reports`);
    await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible();
  });
  await board.close();
});

test("an upload is previewed, its columns are chosen, and it is imported", async ({ page, site }) => {
  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Import" }).click();
  await page.getByLabel("Kind").selectOption("apartment");
  const buffer = Buffer.from('코드;단지명;세대수\nA1;강변마을;"1,282"\n');
  await page.getByLabel("File").setInputFiles({ name: "단지.csv", mimeType: "text/csv", buffer });
  await clickButton(page, "Read the file");
  await expect(page.getByRole("cell", { name: "강변마을" })).toBeVisible();

  for (const [field, header] of Object.entries({ id: "코드", title: "단지명", households: "세대수" })) {
    await page.locator(`select:has(option[value="${field}=${header}"])`).selectOption(`${field}=${header}`);
  }
  await clickButton(page, "Check");
  await expect(page.getByRole("status")).toContainText("would add 1");
  await expect(page.getByRole("status")).toBeInViewport();
  await page.goBack();
  await expect(page.getByRole("status")).toContainText("Choose the columns");
  await page.goForward();
  await page.reload();
  await page.getByRole("button", { name: "Import", exact: true }).dblclick();
  await expect(page.getByRole("status")).toContainText("Imported: 1 added");
  expect(JSON.parse(await site.call("GET", "/api/v1/items/apartment/A1"))).toMatchObject({ title: "강변마을", households: 1282 });
});

test("Enter saves a new item as a draft, and Back never overwrites a colleague", async ({ page, context, site }) => {
  const readStoredItem = async () => JSON.parse(await site.call("GET", "/api/v1/items/article/story"));
  await setUpEditor(page, site);
  await page.goto(`${site.url}/editor/edit?kind=article`);
  await page.getByLabel("Title").fill("A story");
  await page.getByLabel("ID", { exact: true }).fill("story");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  expect((await readStoredItem()).draft).toBe(true);

  const form = page.url();
  const save = async (editor, field, text) => {
    await editor.getByLabel(field).fill(text);
    await editor.getByRole("button", { name: /^Save/ }).click();
    await expect(editor).toHaveURL(/editor\/item\?/);
  };
  await save(page, "Body", "With a misteak");
  const colleague = await context.newPage();
  await colleague.goto(form);
  await save(colleague, "Body", "Corrected");
  await page.goBack();
  await save(page, "Title", "A better title");
  expect(await readStoredItem()).toMatchObject({ title: "A better title", body: "Corrected" });
});

test("a key outlasts a double click, a reload and Back, and revoking it takes two steps", async ({ page, site }) => {
  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Access" }).click();
  await expect(page.getByText("Reset password")).toHaveCount(0);
  await page.getByLabel("New key's name").fill("backend");
  await page.getByLabel("Read", { exact: true }).check();
  // The second click comes while the first is still on its way.
  await page.getByRole("button", { name: "Create key" }).evaluate((button) => {
    fetch(button.form.action, { method: "POST", body: new URLSearchParams(new FormData(button.form, button)), keepalive: true });
    button.click();
  });
  const key = await page.locator("#secret").textContent();
  await page.reload();
  await page.getByRole("link", { name: "Log" }).click();
  await page.goBack();
  await expect(page.locator("#secret")).toHaveText(key);
  const getStatus = async () => (await fetch(`${site.url}/metrics`, { headers: { authorization: `Bearer ${key}` } })).status;

  const entry = page.getByRole("listitem").filter({ hasText: "backend" });
  await entry.getByText("Revoke", { exact: true }).click();
  expect(await getStatus()).toBe(200);
  await entry.getByRole("button", { name: "Revoke for good" }).click();
  await expect.poll(getStatus).toBe(401);
});

test.describe("unsaved text", () => {
  const TEXT = "An hour of work";

  test.beforeEach(async ({ page, site, consoleErrors }) => {
    consoleErrors.expected = /^dialog: $|Failed to load resource/;
    await setUpEditor(page, site);
    await page.goto(`${site.url}/editor/edit?kind=article&id=a`);
    await page.getByLabel("Body").fill(TEXT);
  });

  const states = {
    "a preview": async (page) => {
      await clickButton(page, "Preview");
      await expect(page.locator("#preview")).toBeInViewport();
    },
    "a reloaded preview": async (page) => {
      await clickButton(page, "Preview");
      await expect(page).toHaveURL(/typed=/);
      const acceptDialog = (dialog) => dialog.accept();
      page.on("dialog", acceptDialog);
      await page.reload();
      page.off("dialog", acceptDialog);
    },
    "a conflict": async (page, site) => {
      await site.put("a", { body: "Theirs" });
      await clickButton(page, "Save");
      await expect(page.getByText("Keep what is saved now")).toBeVisible();
    },
    "a refused form": async (page) => {
      await page.getByLabel("Title").fill("");
      await clickButton(page, "Save");
      await expect(page.getByText("see the marked fields")).toBeInViewport();
    },
  };
  for (const [state, enterState] of Object.entries(states)) {
    test(`leaving ${state} asks first`, async ({ page, site }) => {
      await enterState(page, site);
      const exits = [
        () => page.getByRole("link", { name: "Items" }).click({ noWaitAfter: true }),
        () => page.evaluate(() => history.back()),
        () => page.getByRole("button", { name: "Sign out" }).click({ noWaitAfter: true }),
      ];
      for (const leave of exits) {
        await Promise.all([page.waitForEvent("dialog", { timeout: 20_000 }).then((dialog) => dialog.dismiss()), leave()]);
        await expect(page.getByLabel("Body")).toHaveValue(TEXT);
      }
    });
  }

  test("Back after a save skips the outdated preview", async ({ page }) => {
    await states["a preview"](page);
    await page.getByLabel("Body").fill("Revised");
    await clickButton(page, "Save");
    await expect(page).toHaveURL(/editor\/item\?/);
    await page.goBack();
    await expect(page.getByLabel("Body")).toHaveValue("Revised");
  });

  const failures = {
    "the server is down": async (site) => {
      await site.stop();
      return () => site.start("serve");
    },
    "the editor is signed out": async (site, context) => {
      const cookies = await context.cookies();
      await context.clearCookies();
      return () => context.addCookies(cookies);
    },
  };
  for (const [failure, injectFailure] of Object.entries(failures)) {
    test(`survives a save while ${failure}`, async ({ page, site, context, consoleErrors }) => {
      consoleErrors.expected = /Failed to load resource/;
      const recover = await injectFailure(site, context);
      await clickButton(page, "Save");
      await expect(page.getByText("Your text is still in this form")).toBeVisible();
      await recover();
      await page.getByRole("button", { name: "Save", exact: true }).dblclick();
      await expect(page).toHaveURL(/editor\/item\?/);
      expect(JSON.parse(await site.call("GET", "/api/v1/items/article/a")).body).toBe(TEXT);
    });
  }
});
