// One goal: its parts, the rules that apply, why it fails, and the hints.

import type { Diagnosis, Goal, Hints, Proof, Rule } from "./api";
import { make, prose, table } from "./dom";

export function goalBox(goal: Goal): HTMLElement {
  const row = (label: string, text: string): HTMLElement[] => [make("dt", {}, label), make("dd", {}, make("pre", {}, text))];
  const rows = "pre" in goal
    ? [row("Precondition", `{ ${goal.pre} }`), row("Update", `[${goal.update}]`), row("Program", goal.program.join("\n")), row("Postcondition", `{ ${goal.post} }`)]
    : [...goal.hypotheses.map((it, index) => row(`H${index + 1}`, it)), row("Prove", goal.conclusion)];
  return make("dl", {}, ...rows.flat());
}

function label({ rule, hypothesis, backwards }: Rule): string {
  const subject = typeof hypothesis === "number" ? ` H${hypothesis + 1}` : "";
  const name = rule === "rewrite" ? "apply" : rule;
  return name[0].toUpperCase() + name.slice(1) + subject + (backwards === undefined ? "" : backwards ? " ←" : " →");
}

/** A button, after a field for each text that the rule needs. `draft` has what was last typed. */
export function ruleForm(rule: Rule, { total }: Proof, draft: Partial<Rule>, apply: (rule: Rule) => void): HTMLElement {
  const needs = { invariant: "invariant" in rule, variant: "invariant" in rule && total, terms: "terms" in rule };
  const names = (["invariant", "variant", "terms"] as const).filter((name) => needs[name]);
  const fields = names.map((name) => {
    const field = make("input", { name, ariaLabel: name, placeholder: name, required: true, spellcheck: false, autocomplete: "off" });
    field.value = draft[name] ?? rule[name] ?? "";
    field.oninput = () => (draft[name] = field.value);
    return field;
  });
  const form = make("form", { className: fields.length ? "wide" : "" }, ...fields, make("button", {}, label(rule)));
  form.onsubmit = (event) => {
    event.preventDefault();
    apply({ ...rule, ...Object.fromEntries(fields.map((it) => [it.name, it.value])) });
  };
  return form;
}

export function diagnosisBox({ conjunct, state = [], certain }: Diagnosis): HTMLElement {
  const verdict = certain ? " is false" : " is not proved, and may fail";
  const values = state.length > 0 && table(state.map((it) => it[0]), [state.map((it) => it[1])]);
  return make("div", { className: "box bad" }, make("code", {}, conjunct), verdict, values && " in this state:", values);
}

/** From the least help to the most. */
export function hintSteps({ table: [head, ...rows], tips, conjunct, rule }: Hints, use: (rule: Rule) => void): HTMLElement[] {
  const steps = [
    head && make("div", {}, "Before each round of one run. What stays the same?", table(head, rows)),
    make("ul", {}, ...tips.map((tip) => make("li", {}, ...prose(tip)))),
    rule && conjunct !== rule.invariant && make("p", {}, "A part of an invariant: ", make("code", {}, conjunct)),
    rule
      ? make("p", {}, "Quod inferred ", make("code", {}, rule.invariant), " ", make("button", { onclick: () => use(rule) }, "Use it"))
      : make("p", {}, "Quod found no invariant that closes this goal. The program or its contract may be wrong."),
  ];
  return steps.filter((it) => it instanceof HTMLElement);
}
