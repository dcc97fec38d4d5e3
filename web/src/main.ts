// The page: which program is open, the tabs, and the theme.

import { ask, type Fault, type Program, type Start, type Steps } from "./api";
import { check, forgetChecks } from "./checks";
import { byId, download, faultBox, fill, make } from "./dom";
import { Editor } from "./editor";
import { isModel, ModelPanel } from "./model";
import { ProofPanel } from "./proof";
import { keep, kept, keptIds, remember, setting, type Work } from "./storage";
import { Views } from "./views";

const PAUSE_AFTER_EDIT = 500;
const TABS = ["proof", "checks", "views", "model"];

const start = await ask<Start>("start", {});
let work: Work;
let tab = setting("tab") ?? "proof";
let timer = 0;
const editor = new Editor(byId("editor"), (source) => {
  work.source = source;
  keep(work);
  forgetChecks();
  clearTimeout(timer);
  timer = setTimeout(() => {
    proofs.followEdit();
    refresh();
  }, PAUSE_AFTER_EDIT);
});
const proofs = new ProofPanel(() => work);
const views = new Views(start.views, () => work);
const model = new ModelPanel(() => work);

function recheck(): void {
  void check(work, editor, (words) => {
    showTab("model");
    model.go(words);
  });
}

function redraw(): void {
  if (tab === "views") void views.show();
  if (tab === "model") void model.show();
}

function refresh(): void {
  recheck();
  redraw();
}

/** The one that is open, if it suits the program. */
function suitableTab(): string {
  if (isModel(work)) return tab === "proof" ? "model" : tab;
  return tab === "model" || (tab === "proof" && !/\.(key|while)$/.test(work.name)) ? "checks" : tab;
}

function showTab(name: string): void {
  remember("tab", (tab = name));
  for (const other of TABS) {
    byId(other).hidden = other !== name;
    byId(`${other}-tab`).ariaSelected = `${other === name}`;
  }
}

function offerPrograms(): void {
  const group = (label: string, ids: string[]): HTMLElement | false =>
    ids.length > 0 && make("optgroup", { label }, ...ids.map((value) => make("option", { value }, value.slice(value.indexOf("/") + 1))));
  const examples = (pattern: RegExp): string[] => start.examples.filter((it) => pattern.test(it)).map((it) => `example/${it}`);
  const folder = start.files.map((it) => `folder/${it}`);
  fill(
    byId("programs"),
    group("This folder", folder),
    group("Kept in this browser", keptIds().filter((it) => !it.startsWith("example/") && !folder.includes(it))),
    group("KeY-Hoare examples", examples(/\.key$/)),
    group("While and automata examples", examples(/\.(while|cfa)$/)),
    group("C examples", examples(/\.c$/)),
  );
  byId<HTMLSelectElement>("programs").value = work.id;
}

function use(next: Work): void {
  keep((work = next));
  editor.open(work);
  offerPrograms();
  fill(byId("notice"));
  showTab(suitableTab());
  proofs.open();
  refresh();
}

/** A saved proof is replayed by the kernel before anything of it is shown. */
async function fresh(id: string, name: string, text: string): Promise<Work> {
  const loaded = name.endsWith(".proof") ? await ask<Program & { steps: Steps }>("load", { text }) : { name, source: text, steps: [] };
  return { id, ...loaded, original: loaded.source, proved: loaded.source };
}

/** Work that was begun on a program comes before its file. */
async function open(id: string): Promise<void> {
  const [old, name] = [kept(id), id.slice(id.indexOf("/") + 1)];
  const isBegun = old && (old.source !== old.original || old.steps[0]);
  if (old && (id.startsWith("loaded/") || (id.startsWith("folder/") && !start.files.includes(name)))) return use(old);
  const file = await fresh(id, name, (await ask<Program>("open", { name, example: id.startsWith("example/") })).source);
  use(old && isBegun ? { ...old, original: file.original } : file);
}

/** It gets a name of its own, so that it replaces no earlier work. */
async function load(file: File): Promise<void> {
  let id = `loaded/${file.name}`;
  for (let copy = 2; kept(id); copy++) id = `loaded/${file.name} (${copy})`;
  use(await fresh(id, file.name, await file.text()));
}

function complain(fault: Fault): void {
  fill(byId("notice"), faultBox(fault));
}

function setTheme(theme: string): void {
  remember("theme", (document.documentElement.dataset.theme = theme));
  redraw();
}

const [programs, chooser] = [byId<HTMLSelectElement>("programs"), byId<HTMLInputElement>("file")];
programs.onchange = () => void open(programs.value).catch(complain);
byId("load").onclick = () => chooser.click();
chooser.onchange = () => {
  const file = chooser.files?.[0];
  if (file) load(file).catch(complain).finally(() => (chooser.value = ""));
};
byId("save-program").onclick = () => download(work.name, work.source);
byId("revert").onclick = () => editor.replace(work.original);
byId("as-written").onchange = recheck;
byId("theme").onclick = () => setTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark");
for (const name of TABS) {
  byId(`${name}-tab`).onclick = () => {
    showTab(name);
    redraw();
  };
}
document.onkeydown = (event) => {
  const name = event.altKey && TABS[Number(event.code.replace("Digit", "")) - 1];
  if (!name) return;
  event.preventDefault();
  byId(`${name}-tab`).click();
  byId(name === "proof" ? "tree" : `${name}-tab`).focus();
};
document.documentElement.dataset.theme = setting("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

// The file of the command line comes first, but a reload stays with what is open.
const asked = start.first && sessionStorage.getItem("quod/first") !== start.first && `folder/${start.first}`;
sessionStorage.setItem("quod/first", start.first ?? "");
await open(asked || (setting("current") ?? "example/count.key")).catch(async (fault: Fault) => {
  await open("example/count.key");
  complain(fault);
});
