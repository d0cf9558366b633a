import { getBoardTitles, expect, expectOutcome, openLivePage, setUpEditor, test } from "./support/index.js";

const clickButton = (page, name) => page.getByRole("button", { name, exact: true }).click();

test("an owner adds a kind, imports into it, and a visit moves its filtered board", async ({ page, context, site }) => {
  await setUpEditor(page, site);
  await page.getByRole("link", { name: "Kinds" }).click();
  await page.getByLabel("New kind's name").fill("Recipe");
  await page.getByRole("button", { name: "Add the kind" }).dblclick();
  const recipes = page.locator("#kind-recipe");
  for (const [name, type] of [["cuisine", "facet"], ["Cook time", "number"]]) {
    await recipes.getByLabel("New field").fill(name);
    await recipes.getByLabel("Type").selectOption(type);
    await clickButton(recipes, "Add the field");
    await expect(recipes.locator("li", { hasText: name })).toBeVisible();
  }

  await page.getByRole("link", { name: "Import" }).click();
  await page.getByLabel("Kind").selectOption("recipe");
  const file = "id,title,cuisine,Cook time\nstew,Kimchi stew,한식,25.5\nrice,Bibimbap,한식,15\npie,Apple pie,British,60\n";
  await page.getByLabel("File").setInputFiles({ name: "recipes.csv", mimeType: "text/csv", buffer: Buffer.from(file) });
  await clickButton(page, "Read the file");
  await clickButton(page, "Import");
  await expect(page.getByText("Imported: 3 added")).toBeVisible();
  await site.addViewsOf({ rice: 1, pie: 5 }, "recipe");

  await context.clearCookies();
  await openLivePage(page, `${site.url}/popular?window=24h&facet=cuisine:한식`);
  await expect(getBoardTitles(page)).toHaveText(["Bibimbap"]);
  const reader = await context.newPage();
  await reader.goto(site.url);
  await reader.getByRole("link", { name: "Recipes" }).click();
  await reader.locator(".card").getByRole("link", { name: "Kimchi stew" }).click();
  await expectOutcome(reader, "counted");
  await expect(reader.locator(".facts")).toContainText("25.5");
  await expect(getBoardTitles(page)).toHaveText(["Bibimbap", "Kimchi stew"]);
});

test.describe(() => {
  test.use({ timezoneId: "Asia/Seoul" });

  test("setting up offers the browser's zone and asks for a name", async ({ page, newSite: site }) => {
    await site.start("serve");
    await page.goto(site.dashboardLink);
    await expect(page.getByLabel("Time zone")).toHaveValue("Asia/Seoul");
    await page.getByLabel("Name", { exact: true }).fill("owner");
    await page.getByLabel("Password").fill("a long enough password");
    await page.getByLabel("The site's name").fill("골목 신문");
    await clickButton(page, "Set up");
    await expect(page).toHaveTitle("Overview · 골목 신문");
    expect(site.run("time-zone")).toBe("Asia/Seoul\n");
  });
});

test("a removed editor's open page says that they are signed out", async ({ page, site }) => {
  await setUpEditor(page, site);
  await page.goto(`${site.url}/editor/edit?kind=article`);
  await page.getByLabel("Title").fill("Half written");
  await expect(page.getByText("You are signed out.")).toBeHidden();
  site.run("editor", "add", "successor");
  site.run("editor", "remove", "editor");
  await expect(page.getByText("You are signed out.")).toBeVisible({ timeout: 20000 });
  await expect(page.getByLabel("Title")).toHaveValue("Half written");
});

test("an embedded list takes filters and fields, and no numbers where only ranks are public", async ({ page, newSite: site, host }) => {
  await site.start("serve", "--public", "ranks");
  for (const [id, tags] of Object.entries({ a: "x, y", b: "x, y", c: "x" })) await site.put(id, { tags, summary: `<b>${id}</b>` });
  await site.addViewsOf({ a: 1, b: 2, c: 3 });
  const data = `data-from="2026-12-01" data-facet="tags:x" data-facet-2="tags:y" data-exclude="b" data-fields="summary" data-published-within="48h"`;
  await page.goto(host.addPage("/list", `<h2>Most read</h2><script defer src="${site.url}/embed.js" ${data}></script>`));
  await expect(page.locator(".hotboard li")).toHaveText(["1Title of a<b>a</b>"]);
});
