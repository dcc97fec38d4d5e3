// The views of `quod explain`, each with its own options.

import { ask, type Fault, type Program, type Start } from "./api";
import { byId, download, faultBox, fill, make, turns, viewFrame } from "./dom";

const DOMAINS = ["intervals", "constants", "sets", "congruences", "octagons", "affine", "product"];
const ITERATION = { domain: DOMAINS, widening: ["plain", "thresholds", "none"], narrowing: ["on", "off"] };
/** For each option, its choices, or an example of what to type. */
const OPTIONS: Record<string, Record<string, string[] | string>> = {
  fixpoint: { ...ITERATION, order: ["round-robin", "kleene", "worklist", "recursive"] },
  paths: { domain: DOMAINS, unwind: "3" },
  bmc: { search: ["dfs", "global"], unwind: "3" },
  wp: { unwind: "3" },
  trace: { input: "n=3,a[0]=1" },
};
const EXPORTS = { svg: "svg", latex: "tex", html: "html" };

export class Views {
  private turn = turns();
  private form = byId<HTMLFormElement>("view-options");
  private choice = byId<HTMLSelectElement>("view");

  constructor(views: Start["views"], private program: () => Program) {
    fill(this.choice, ...views.map((it) => make("option", { value: it.name }, it.about)));
    this.choice.onchange = () => {
      this.offerOptions();
      void this.show();
    };
    this.form.onchange = () => void this.show();
    this.form.onsubmit = (event) => event.preventDefault();
    const buttons = Object.entries(EXPORTS).map(([format, extension]) =>
      make("button", { title: `Download as ${format}`, onclick: () => void this.save(format, extension) }, `.${extension}`),
    );
    fill(byId("view-exports"), ...buttons);
  }

  async show(): Promise<void> {
    const [isLatest, page] = [this.turn(), byId("view-page")];
    fill(page, make("p", { className: "faint" }, "Working…"));
    const shown = await this.text("html").then((text) => viewFrame(text, "The view"), faultBox);
    if (isLatest()) fill(page, shown);
  }

  private offerOptions(): void {
    const fields = Object.entries(OPTIONS[this.choice.value] ?? {}).map(([name, values]) => {
      const field = typeof values === "string"
        ? make("input", { name, placeholder: values, size: Math.max(values.length, 3) })
        : make("select", { name }, ...values.map((it) => make("option", {}, it)));
      return make("label", {}, `${name} `, field);
    });
    fill(this.form, ...fields);
  }

  private async text(format: string): Promise<string> {
    const { name, source } = this.program();
    const options = { ...Object.fromEntries(new FormData(this.form)), format };
    return (await ask<{ text: string }>("explain", { name, source, view: this.choice.value, options })).text;
  }

  private async save(format: string, extension: string): Promise<void> {
    try {
      download(`${this.program().name}.${this.choice.value}.${extension}`, await this.text(format));
    } catch (fault) {
      fill(byId("view-page"), faultBox(fault as Fault));
    }
  }
}
