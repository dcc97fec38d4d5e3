// The proof panel. The server's kernel makes every step; this only asks for them, and keeps them.

import { ask, type Diagnosis, type Fault, type Hints, type Proof, type Rule, type Steps } from "./api";
import { byId, download, faultBox, fill, make, turns } from "./dom";
import { diagnosisBox, goalBox, hintSteps, ruleForm } from "./goal";
import { keep, type Work } from "./storage";
import { showTree } from "./tree";

type Action = "show" | "prune" | "finish" | "save" | "diagnose" | "hints" | { apply: Rule };

export class ProofPanel {
  private proof: Proof | null = null;
  private past: [Steps, number][] = [];
  private draft: Partial<Rule> = {};
  private hints: HTMLElement[] | null = null;
  private turn = turns();
  /** Actions wait for each other, so that quick keys lose no step. */
  private queue = Promise.resolve();

  constructor(private work: () => Work) {
    const commands: Record<string, () => void> = {
      finish: () => this.act("finish"),
      prune: () => this.act("prune"),
      undo: () => this.later(() => this.undo()),
      hint: () => this.later(() => this.hint()),
      "save-proof": () => this.later(() => this.save()),
      restart: () => this.later(() => this.restart()),
    };
    Object.entries(commands).forEach(([id, command]) => (byId(id).onclick = command));
    const move = (by: number) => () => this.later(() => this.send("show", Math.max(0, (this.proof?.selected ?? 0) + by)));
    const keys: Record<string, () => void> = {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      Enter: () => this.later(async () => this.takeFirstRule()),
      f: commands.finish,
      p: commands.prune,
      u: commands.undo,
      h: commands.hint,
    };
    byId("tree").onkeydown = (event) => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    };
  }

  open(): void {
    this.later(() => {
      [this.proof, this.past, this.draft] = [null, [], {}];
      ["tree", "goal", "rules", "proof-status"].forEach((id) => fill(byId(id)));
      return this.send("show", Math.max(0, this.work().steps.indexOf(null)));
    });
  }

  /** A proof that has been begun stays with its own text until the user says otherwise. */
  followEdit(): void {
    const work = this.work();
    byId("stale").hidden = !work.steps[0] || work.proved === work.source;
    if (!work.steps[0]) this.open();
  }

  private later(task: () => Promise<void>): void {
    const run = (): Promise<void> => task().catch((fault: Fault) => fill(byId("proof-note"), faultBox(fault)));
    this.queue = this.queue.then(run);
  }

  private act(action: Action): void {
    this.later(() => this.send(action));
  }

  private request<T>(action: Action, goal = this.proof?.selected ?? 0): Promise<T> {
    const work = this.work();
    if (!work.steps[0]) work.proved = work.source;
    return ask<T>("proof", { name: work.name, source: work.proved, steps: work.steps, goal, action });
  }

  private async send(action: Action, goal?: number): Promise<void> {
    const work = this.work();
    const proof = await this.request<Proof>(action, goal);
    if (work !== this.work()) return;
    if (this.proof && action !== "show") this.past.push([this.proof.steps, this.proof.selected]);
    const pruned = action === "prune" && this.proof?.steps[proof.selected];
    if (pruned && pruned.invariant) this.draft = { invariant: pruned.invariant, variant: pruned.variant };
    [this.proof, work.steps] = [proof, proof.steps];
    keep(work);
    this.show(proof);
  }

  private async undo(): Promise<void> {
    const last = this.past.pop();
    if (!last) return;
    this.work().steps = last[0];
    await this.send("show", last[1]);
  }

  private async restart(): Promise<void> {
    this.work().steps = [];
    this.open();
  }

  private async save(): Promise<void> {
    download(`${this.work().name.replace(/\.\w+$/, "")}.proof`, (await this.request<{ text: string }>("save")).text);
  }

  private async hint(): Promise<void> {
    const use = (rule: Rule): void => this.act({ apply: rule });
    this.hints ??= hintSteps(await this.request<Hints>("hints"), use);
    byId("hints").append(...this.hints.splice(0, 1));
    byId("hints").lastElementChild?.scrollIntoView({ block: "nearest" });
    byId<HTMLButtonElement>("hint").disabled = this.hints.length === 0;
  }

  private async takeFirstRule(): Promise<void> {
    const { goal, rules, steps, selected } = this.proof ?? {};
    const field = byId("rules").querySelector<HTMLElement>("input[name=invariant]");
    if (field) return field.focus();
    if (goal && rules && !steps?.[selected ?? 0]) await this.send({ apply: "pre" in goal ? rules[0] : { rule: "close" } });
  }

  private show(proof: Proof): void {
    const [isLatest, step, open] = [this.turn(), proof.steps[proof.selected], proof.steps.filter((it) => !it).length];
    const hadFocus = byId("goal-pane").contains(document.activeElement);
    const apply = (rule: Rule): void => {
      this.draft = "invariant" in rule ? this.draft : {};
      this.act({ apply: rule });
    };
    const form = (rule: Rule): HTMLElement => ruleForm(rule, proof, this.draft, apply);
    const correctness = proof.total ? "total" : "partial";
    const status = open ? `${open} open goal${open === 1 ? "" : "s"}` : `Closed: ${correctness} correctness is proved`;
    fill(byId("proof-status"), make("span", { className: open ? "open" : "proved" }, status));
    showTree(proof, (index) => this.later(() => this.send("show", index)));
    fill(byId("goal"), goalBox(proof.goal));
    const isFormula = !step && "conclusion" in proof.goal;
    const used = step && make("p", { className: "faint" }, `Rule: ${step.rule} `, make("code", {}, step.invariant ?? step.terms));
    fill(byId("rules"), used, isFormula && form({ rule: "close" }), ...proof.rules.map(form));
    ["proof-note", "hints"].forEach((id) => fill(byId(id)));
    this.hints = null;
    const enabled = { prune: step, undo: this.past.length, hint: proof.rules[0]?.rule === "invariant", finish: !proof.nodes[proof.selected].closed };
    Object.entries(enabled).forEach(([id, isEnabled]) => (byId<HTMLButtonElement>(id).disabled = !isEnabled));
    byId("stale").hidden = this.work().proved === this.work().source;
    if (hadFocus) byId("tree").focus();
    if (step) return;
    this.request<Diagnosis>("diagnose").then(
      (found) => {
        if (!isLatest()) return;
        const valid = isFormula ? "The solver proves this goal." : "No state meets the precondition, so the solver can close this goal.";
        if (found.valid && !isFormula) byId("rules").append(form({ rule: "close" }));
        if (found.valid || isFormula) fill(byId("proof-note"), found.valid ? make("div", { className: "box good" }, valid) : diagnosisBox(found));
      },
      (fault: Fault) => isLatest() && fill(byId("proof-note"), faultBox(fault)),
    );
  }
}
