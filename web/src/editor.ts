// CodeMirror, with Quod's languages and the statuses beside the lines.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, StreamLanguage, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { EditorView, GutterMarker, drawSelection, gutter, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Program } from "./api";
import { make } from "./dom";

export interface Mark {
  line: number;
  column: number;
  length: number;
  status: keyof typeof SIGNS;
  message: string;
}

/** From the worst to the best. */
export const SIGNS = { error: "!", refuted: "✗", open: "?", conditional: "~", proved: "✓" };

const WORDS =
  "assert|assumed?|axiom|bad|boolean|choose|decreases|do|else|ensures|exists|false|forall|function|havoc|if|initial|int|" +
  "invariant|lemma|modifies|old|or|procedure|requires|returns|skip|then|true|variant|verified|while|" +
  "action|always|atomic|await|channel|eventually|fair|ltl|process|receive|send|type|until|var";
const small = simpleMode({
  start: [
    { regex: /\/\/.*/, token: "comment" },
    { regex: /\/\*/, token: "comment", next: "comment" },
    { regex: new RegExp(`(?:${WORDS})\\b|\\\\[A-Za-z]+`), token: "keyword" },
    { regex: /\(\||\|\)|\\\[|\\\]/, token: "meta" },
    { regex: /\d+/, token: "number" },
    { regex: /\w+/, token: null },
  ],
  comment: [
    { regex: /.*?\*\//, token: "comment", next: "start" },
    { regex: /.*/, token: "comment" },
  ],
});
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: "var(--accent)" },
  { tag: tags.comment, color: "var(--faint)" },
  { tag: [tags.number, tags.string, tags.meta], color: "var(--warm)" },
]);

class Sign extends GutterMarker {
  constructor(private mark: Mark) {
    super();
  }

  toDOM(): Node {
    return make("span", { className: `sign ${this.mark.status}`, title: this.mark.message }, SIGNS[this.mark.status]);
  }
}

const setSigns = StateEffect.define<RangeSet<GutterMarker>>();
const signs = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  // A status is of one text, and says nothing of the next.
  update: (old, change) => change.effects.find((it) => it.is(setSigns))?.value ?? (change.docChanged ? RangeSet.empty : old),
});

export class Editor {
  private view: EditorView;

  constructor(parent: HTMLElement, private onEdit: (source: string) => void) {
    this.view = new EditorView({ parent });
  }

  open({ name, source }: Program): void {
    const extensions = [
      lineNumbers(),
      signs,
      gutter({ class: "statuses", markers: (view) => view.state.field(signs) }),
      history(),
      drawSelection(),
      bracketMatching(),
      keymap.of([...defaultKeymap.filter((it) => it.key !== "Mod-Enter"), ...historyKeymap]),
      StreamLanguage.define(/\.[ch]$/.test(name) ? c : small),
      syntaxHighlighting(colours),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program" }),
      EditorView.updateListener.of((update) => update.docChanged && this.onEdit(update.state.doc.toString())),
    ];
    this.view.setState(EditorState.create({ doc: source, extensions }));
  }

  /** As an edit, which can be undone. */
  replace(source: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.view.state.doc.length, insert: source } });
  }

  show(marks: Mark[]): void {
    const { state } = this.view;
    const rank = (mark: Mark): number => Object.keys(SIGNS).indexOf(mark.status);
    const worst = new Map([...marks].sort((a, b) => rank(b) - rank(a)).map((it) => [this.offset(it.line, 1), it]));
    const diagnostics = marks.filter((it) => it.status !== "proved").map((it) => {
      const from = this.offset(it.line, it.column);
      const severity = rank(it) < 2 ? ("error" as const) : ("warning" as const);
      return { from, to: Math.min(from + it.length, state.doc.lineAt(from).to), severity, message: it.message };
    });
    const ranges = RangeSet.of([...worst].map(([at, mark]) => new Sign(mark).range(at)), true);
    this.view.dispatch(setDiagnostics(state, diagnostics), { effects: setSigns.of(ranges) });
  }

  goTo(line: number, column: number): void {
    this.view.dispatch({ selection: { anchor: this.offset(line, column) }, scrollIntoView: true });
    this.view.focus();
  }

  /** Quod counts characters, and the editor UTF-16 units. */
  private offset(number: number, column: number): number {
    const line = this.view.state.doc.line(Math.min(Math.max(number, 1), this.view.state.doc.lines));
    return line.from + [...line.text].slice(0, column - 1).join("").length;
  }
}
