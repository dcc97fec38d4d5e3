// What the browser keeps, so that a reload loses no work. The keys hold the format's version.

import type { Program, Steps } from "./api";

export interface Work extends Program {
  /** Where it came from: `example/NAME`, `folder/NAME` or `loaded/NAME`. */
  id: string;
  /** The text that it was opened with. */
  original: string;
  /** The proof, and the text that it is a proof of. */
  steps: Steps;
  proved: string;
}

const PREFIX = "quod/1/";

export function setting(name: string): string | null {
  return localStorage.getItem(PREFIX + name);
}

export function remember(name: string, value: string): void {
  localStorage.setItem(PREFIX + name, value);
}

export function keep(work: Work): void {
  remember(`work/${work.id}`, JSON.stringify(work));
  remember("current", work.id);
}

export function kept(id: string): Work | null {
  return JSON.parse(setting(`work/${id}`) ?? "null");
}

export function keptIds(): string[] {
  const start = `${PREFIX}work/`;
  return Object.keys(localStorage).filter((key) => key.startsWith(start)).map((key) => key.slice(start.length)).sort();
}
