import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  assertAccessible,
  assertWhole,
  example,
  hostileName,
  launch,
  newPage,
  railyard,
  scratch,
} from "./browser.js";

const browser = await launch();
after(() => browser.close());

async function report(words, options) {
  const design = JSON.parse(railyard("plan", ...words, "--report", "report.html", "--json"));
  const page = await newPage(browser, options);
  await page.goto(pathToFileURL(join(scratch, "report.html")).href);
  await page.locator("h1").waitFor();
  return { page, design, titles: await page.locator("h3").allInnerTexts() };
}

const card = (page, title) =>
  page.locator(".card", { has: page.getByRole("heading", { name: title }) });
const owned = (nodes) => ["--hosting", "owned", "--gpu", "h100-sxm", "--nodes", String(nodes)];

const designs = {
  rented: [
    [example("llama3-70b")],
    ["Cost against time", "When it finishes", "The pipeline through one step", "Rent against own"],
  ],
  owned: [
    [example("owned-6mw-hall")],
    ["The floor", "Rack elevations", "Other fabrics", "Parts", "What moves the answer"],
  ],
  "one node": [[example("finetune-7b")], ["Memory of the fullest GPU", "Needed against provided"]],
  "a mix": [[example("lab-year")], ["Load over time", "Jobs", "The cheapest blend"]],
  quotes: [[example("three-quotes")], ["Quotes"]],
  "paid for": [[example("paid-for-256-h100")], ["What more nodes would buy"]],
  "2 nodes": [owned(2), ["The compute fabric", "Sources and dates"]],
  "16,384 nodes": [owned(16384), ["The compute fabric", "The floor"]],
};

for (const [name, [words, cards]] of Object.entries(designs)) {
  test(`the report of ${name} is whole, and asks for nothing`, async () => {
    const { page, titles } = await report(words, { viewport: { width: 768, height: 1024 } });
    for (const title of cards) assert.ok(titles.includes(title), `${title} among ${titles}`);
    assert.equal(
      await page
        .locator(".card:has([role=img]):not(:has(table)) h3")
        .filter({ hasNotText: "fabric" })
        .count(),
      0,
    );
    assert.ok((await page.locator(".fabric .device").count()) <= 60);
    assert.equal(page.requested.filter((url) => !url.startsWith("data:")).length, 1);
    await assertWhole(page);
    await page.close();
  });
}

test("the page shows the design's own figures", async () => {
  const { page, design } = await report([example("owned-6mw-hall")]);
  assert.equal(await page.locator("h1").innerText(), "Buy 2,048 × NVIDIA B200");
  const millions = `$${Number((design.cost.commitment_usd / 1e6).toPrecision(3))}M`;
  assert.ok((await page.locator(".summary").innerText()).includes(`The purchase is ${millions}`));
  const exact = `$${Math.round(design.cost.commitment_usd).toLocaleString("en-US")}`;
  assert.ok((await card(page, "Parts").locator("tfoot").innerText()).includes(exact));
  assert.match(await card(page, "Power").innerText(), /The site allows 6 MW with cooling/);
  assert.equal(await page.locator(".floor rect").count(), design.facility.racks);
  const leaves = design.networks.compute.tiers[0].switches;
  assert.equal(await page.locator(".fabric .tier", { hasText: `${leaves} leaves` }).count(), 1);
  await page.close();
});

test("parts that are left out show no amount", async () => {
  const { page } = await report([...owned(2), "--set", "prices.leave_out=[racks]"]);
  const rows = card(page, "Parts").locator("tr");
  assert.match(
    await rows
      .filter({ hasText: /^Racks/ })
      .first()
      .innerText(),
    /left out/,
  );
  assert.equal((await rows.filter({ hasText: "PDUs" }).innerText()).split("$").length, 2);
  await page.close();
});

test("it is accessible in the light and in the dark, and prints with its tables", async () => {
  const { page } = await report([example("owned-6mw-hall")]);
  await assertAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await assertAccessible(page);
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  assert.equal(await page.locator("details.numbers:not([open])").count(), 0);
  await page.emulateMedia({ media: "print" });
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).color), "rgb(26, 34, 48)");
  await page.close();
});

test("a design's name stays text", async () => {
  const { page } = await report([example("llama3-70b"), "--set", `name=${hostileName}<!--`]);
  assert.ok((await page.locator(".task").innerText()).startsWith(hostileName));
  assert.ok((await page.title()).startsWith(hostileName));
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => window.attacked), undefined);
  await assertWhole(page);
  await page.close();
});
