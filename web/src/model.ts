// Steps through a model by hand. The page keeps only the schedule, which the server runs afresh.

import { ask, type Fault, type Run, type Step } from "./api";
import { chart } from "./chart";
import { byId, faultBox, fill, make, prose, turns, viewFrame } from "./dom";
import { remember, setting, type Work } from "./storage";

const CYCLE = "for-ever";
const START = ["set-up"];

export function isModel({ name, source }: Work): boolean {
  return name.endsWith(".while") && /(^|[;}])\s*((fair\s+)?process|ltl|action)\s+[\p{L}_]/mu.test(source.replace(/\/\/.*/g, ""));
}

export class ModelPanel {
  private turn = turns();
  private run: Run | null = null;

  constructor(private work: () => Work) {
    byId("back").onclick = () => this.go(this.words().filter((it) => it !== CYCLE).slice(0, this.run?.steps.length ? -1 : undefined));
    byId("rewind").onclick = () => this.go(START);
    byId("any-move").onclick = () => {
      const move = this.run?.moves[Math.floor(Math.random() * this.run.moves.length)];
      if (move) this.take(move);
    };
    byId("picture").onchange = () => void this.show();
  }

  go(words: string[]): void {
    remember(`schedule/${this.work().id}`, JSON.stringify(words.length > 0 ? words : START));
    void this.show();
  }

  async show(): Promise<void> {
    const [isLatest, { name, source }, input] = [this.turn(), this.work(), this.words().join(",")];
    try {
      if (!isModel(this.work())) throw { message: "this program has no processes", help: "open `peterson.while` for one that has" };
      const run = await ask<Run>("step", { name, source, input });
      const picture = byId<HTMLSelectElement>("picture").value === "chart"
        ? chart(run)
        : viewFrame((await ask<{ text: string }>("explain", { name, source, view: "states", options: { format: "html", input } })).text, "State graph");
      if (isLatest()) this.draw(run, picture);
    } catch (fault) {
      if (!isLatest()) return;
      this.run = null;
      fill(byId("model-note"), faultBox(fault as Fault));
      for (const id of ["moves", "model-state", "model-picture", "model-status"]) fill(byId(id));
    }
  }

  private words(): string[] {
    return JSON.parse(setting(`schedule/${this.work().id}`) ?? "null") ?? START;
  }

  private take(move: Step): void {
    this.go([...this.words().filter((it) => it !== CYCLE), move.word]);
  }

  private draw(run: Run, picture: Element): void {
    const hadFocus = byId("moves").contains(document.activeElement);
    this.run = run;
    fill(byId("model-status"), `${run.steps.length} step${run.steps.length === 1 ? "" : "s"}`);
    const failures = run.failures.map((it) => faultBox({ message: it.failure, line: it.line, help: it.detail }));
    const ending = run.stuck ?? (run.cycle !== null ? `steps ${run.cycle + 1} to ${run.steps.length} repeat for ever` : null);
    fill(byId("model-note"), ...failures, ending && make("div", { className: "box" }, ...prose(ending)));
    fill(byId("moves"), this.starts(run), ...run.processes.map((it) => this.movesOf(run, it)));
    fill(byId("model-state"), ...(run.state ?? []).flatMap((it) => [make("dt", {}, it.name), make("dd", {}, make("code", {}, it.value))]));
    fill(byId("model-picture"), picture);
    byId("model-picture").scrollTop = byId("model-picture").scrollHeight;
    if (hadFocus) byId("moves").querySelector("button")?.focus();
  }

  private starts({ starts, steps }: Run): HTMLElement | false {
    const options = starts.map((it) => make("option", { selected: `${it.words}` === `${this.words()}` }, it.state.map(({ name, value }) => `${name} = ${value}`).join(", ")));
    const choice = make("select", { onchange: () => this.go(starts[choice.selectedIndex]?.words ?? START) }, ...options);
    return starts.length > 1 && steps.length === 0 && make("label", {}, "Start with ", choice);
  }

  private movesOf(run: Run, { name, line }: Run["processes"][number]): HTMLElement {
    const buttons = run.moves.filter((it) => it.parts[0]?.process === name).map((move) => {
      const partner = move.parts[1] && ` to ${move.parts[1].process}`;
      const effects = make("span", { className: "faint" }, partner, move.effects.length > 0 && ` ${move.effects.join(", ")}`);
      return make("button", { onclick: () => this.take(move), title: `Line ${move.line}` }, make("code", {}, move.parts[0]?.text), effects);
    });
    const place = line === null ? "has ended" : `${buttons.length > 0 ? "at" : "waits at"} line ${line}`;
    return make("div", {}, make("div", {}, make("b", {}, name), make("span", { className: "faint" }, ` ${place}`)), ...buttons);
  }
}
