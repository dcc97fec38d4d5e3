// The result of `quod check`: beside the lines, and as a list.

import { ask, type Check, type Fault, type Program } from "./api";
import { byId, faultBox, fill, make, prose, turns } from "./dom";
import { SIGNS, type Editor } from "./editor";

const turn = turns();

function explanation({ status, failure, reason, counterexample, diagnosis }: Check): string {
  const state = (counterexample?.inputs ?? diagnosis?.state ?? []).slice(0, 12).map((it) => `${it.name} = ${it.value}`).join(", ");
  const words = status === "refuted" ? failure : (diagnosis?.summary ?? reason ?? status);
  return state && status !== "proved" ? `${words}, at \`${state}\`` : words;
}

export function forgetChecks(): void {
  turn();
  fill(byId("verdict"));
}

/** `replay` shows the counterexample of a model. */
export async function check({ name, source }: Program, editor: Editor, replay: (words: string[]) => void): Promise<void> {
  const [isLatest, list, verdict] = [turn(), byId("check-list"), byId("verdict")];
  fill(verdict, "Checking…");
  try {
    const request = { name, source, as_written: byId<HTMLInputElement>("as-written").checked };
    const report = await ask<{ verdict: keyof typeof SIGNS; checks: Check[] }>("check", request);
    if (!isLatest()) return;
    const own = report.checks.filter((it) => it.file === `./${name}`);
    editor.show(own.map((it) => ({ ...it, length: it.text.length, message: `${it.kind}: ${explanation(it)}` })));
    const proved = report.checks.filter((it) => it.status === "proved");
    const count = report.verdict === "open" ? report.checks.length - proved.length : report.checks.filter((it) => it.status === report.verdict).length;
    fill(verdict, make("span", { className: report.verdict }, `${report.verdict}: ${count} of ${report.checks.length} checks`));
    const visit = (it: Check): void => {
      if (own.includes(it)) editor.goTo(it.line, it.column);
      if (it.counterexample?.schedule) replay(it.counterexample.schedule.words);
    };
    const rows = [...report.checks.filter((it) => it.status !== "proved"), ...proved].map((it) =>
      make(
        "button",
        { className: "check", onclick: () => visit(it) },
        make("span", { className: `sign ${it.status}` }, SIGNS[it.status]),
        make("span", { className: "faint" }, `${own.includes(it) ? "line " : `${it.file}:`}${it.line}, ${it.kind}`),
        make("code", {}, it.text),
        it.status !== "proved" && make("div", { className: it.status }, ...prose(explanation(it))),
        it.counterexample?.schedule && make("div", { className: "faint" }, "Click to step through it."),
      ),
    );
    fill(list, ...rows);
  } catch (error) {
    if (!isLatest()) return;
    const fault = error as Fault;
    editor.show(fault.line ? [{ line: fault.line, column: fault.column ?? 1, length: 1, status: "error", message: fault.message }] : []);
    fill(verdict, make("span", { className: "error" }, fault.line ? `error on line ${fault.line}` : "error"));
    fill(list, faultBox(fault));
  }
}
