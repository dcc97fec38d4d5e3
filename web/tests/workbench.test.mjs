// Drives the page in headless Chromium. QUOD is the executable, and CHROMIUM the browser if it is not on PATH.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "quod-"));
const server = spawn(process.env.QUOD ?? "../target/debug/quod", ["serve", folder, "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
const [address] = /http:\S+/.exec(await once(server.stdout, "data"));
const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  server.kill();
  rmSync(folder, { recursive: true });
});

const sees = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
const closes = (page) => sees(page, "#proof-status", "Closed");

function scenario(name, example, run) {
  test(name, async () => {
    const page = await browser.newPage();
    const faults = [];
    page.on("pageerror", (fault) => faults.push(fault));
    page.on("request", (it) => it.url().includes(address.slice(0, -1)) || faults.push(it.url()));
    await page.goto(address);
    await sees(page, "#tree", "{i = m}");
    await page.selectOption("#programs", `example/${example}`);
    await sees(page, "#editor", readFileSync(`../examples/${example}`, "utf8").split("\n")[0]);
    if (example !== "count.key") await page.locator("#tree").filter({ hasNotText: "{i = m}" }).waitFor({ state: "attached" });
    await run(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/** Each is a rule's button, or the text for a rule with a field. */
async function apply(page, ...rules) {
  for (const rule of rules) {
    const [label, text] = rule.split(/: (.*)/);
    const form = page.locator("#rules form").filter({ has: page.getByRole("button", { name: label, exact: true }) });
    if (text) await form.locator("input").first().fill(text);
    const button = await form.getByRole("button").elementHandle();
    await button.click();
    await button.waitForElementState("hidden");
  }
}

const assignments = (count) => Array(count).fill("Assignment");
const END = ["Exit", "Close"];
const FIB = "fib(1) = 1 & fib(2) = 1 & \\forall int m; (m > 2 -> fib(m) = fib(m-1) + fib(m-2))";
const round = ["Unwind", "Conditional", "Assignment"];
const PROOFS = {
  "swap.key": [...assignments(3), ...END],
  "max.key": ["Conditional", "Assignment", ...END, "Assignment", ...END],
  "bounded.key": [...assignments(2), ...round, ...round, "Unwind", "Conditional", "Close", ...END, ...END, ...END],
  "addition.key": ["Invariant: x + y = x0 + y0 & y >= 0", "Close", ...assignments(2), ...END, ...END],
  "fibonacci.key": [
    ...assignments(2),
    `Invariant: x1 = fib(n0-n+1) & x2 = fib(n0-n+2) & n > 0 & n0 >= n & (n = 1 -> n0 = 1) & ${FIB}`,
    "Close", ...assignments(3), "Exit", "Instantiate H8: n0-n+3", "Split", ...Array(8).fill("Close"), ...END,
  ],
};
for (const [example, rules] of Object.entries(PROOFS)) {
  scenario(`${example} is proved by hand`, example, async (page) => {
    await apply(page, ...rules);
    await closes(page);
  });
}

scenario("a weak invariant is diagnosed, pruned and repaired, and a reload loses nothing", "count.key", async (page) => {
  await apply(page, "Invariant: i <= n", "Close", "Assignment", ...END, "Exit");
  await sees(page, "#proof-note", "i = m is false in this state");
  await page.getByRole("button", { name: "Close" }).click();
  await sees(page, "#proof-note", "does not prove");
  await page.reload();
  await sees(page, "#goal", "i = m");
  assert.equal(await page.getByRole("treeitem").count(), 7);
  await page.click("#node-0");
  await page.click("#prune");
  await page.click("#undo");
  await sees(page, "#tree", "use case");
  await page.click("#prune");
  await apply(page, "Invariant: i <= n & n = m");
  await page.click("#node-0");
  await page.click("#finish");
  await closes(page);
});

scenario("hints come in steps, from the keyboard", "addition.key", async (page) => {
  await sees(page, "#goal", "x0 + y0");
  await page.keyboard.press("Alt+1");
  await page.keyboard.press("h");
  await sees(page, "#hints th", "round");
  assert.equal(await page.locator("#hints code").count(), 0);
  for (const key of "hhh") await page.keyboard.press(key);
  await page.getByRole("button", { name: "Use it" }).press("Enter");
  await sees(page, "#tree", "preserved");
  for (let step = 0; step < 7; step++) await page.keyboard.press("Enter");
  await closes(page);
});

scenario("a proof is saved and loaded, and rejected if it was changed", "max.key", async (page) => {
  await sees(page, "#goal", "res");
  await page.click("#finish");
  await closes(page);
  const [saved] = await Promise.all([page.waitForEvent("download"), page.click("#save-proof")]);
  const text = readFileSync(await saved.path(), "utf8");
  const load = (contents) => page.setInputFiles("#file", { name: "max.proof", mimeType: "text/plain", buffer: Buffer.from(contents) });
  await page.selectOption("#programs", "example/swap.key");
  await sees(page, "#proof-status", "1 open goal");
  await load(text.replace("x > y", "x < y"));
  await sees(page, "#notice", "is rejected");
  await load(text);
  await closes(page);
  await sees(page, "#editor", "res = x");
});

scenario("the editor shows an error and then the statuses, and keeps markup as text", "narrowing.while", async (page) => {
  await sees(page, ".cm-gutters .sign.proved", "✓");
  await page.click(".cm-content");
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("+ <img src=x>");
  await sees(page, "#verdict", "error on line 8");
  await sees(page, ".cm-gutters .sign.error", "!");
  await page.reload();
  await sees(page, "#editor", "<img src=x>");
  await page.click(".cm-content");
  await page.keyboard.press("Control+End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.insertText("+ 1");
  await sees(page, ".cm-gutters .sign.refuted", "✗");
});

scenario("a view follows its options", "narrowing.while", async (page) => {
  await page.click("#views-tab");
  await page.selectOption("#view", "fixpoint");
  await page.frameLocator("iframe").getByText("Narrowing 1").waitFor();
  await page.selectOption("select[name=narrowing]", "off");
  await page.frameLocator("iframe").getByText("not proved").waitFor();
});

scenario("a model is stepped through by hand, with its chart and its graph", "alternating_bit.while", async (page) => {
  await sees(page, "#moves", "Receiver waits at line 30");
  await page.locator("#moves button").filter({ hasText: "send data" }).click();
  await sees(page, "#model-state", "[(0, 0)]");
  await page.locator("#moves button").filter({ hasText: "receive data" }).click();
  await sees(page, "#model-status", "2 steps");
  assert.equal(await page.locator("#model-picture line.message").count(), 1);
  await page.click("#back");
  await sees(page, "#model-status", "1 step");
  await page.reload();
  await sees(page, "#model-state", "[(0, 0)]");
  await page.selectOption("#picture", "states");
  await page.frameLocator("#model-picture iframe").getByText("nearest the start").waitFor();
});

scenario("a model's counterexample opens as a schedule", "philosophers_broken.while", async (page) => {
  await page.click("#checks-tab");
  await page.locator(".check").filter({ hasText: "deadlock" }).click();
  await sees(page, "#model-note", "no process can move");
  await sees(page, "#model-status", "5 steps");
});
