// Elements are built from nodes and strings, never from markup, so a program's text stays text.

import type { Fault } from "./api";

type Child = Node | string | null | false | undefined;

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false && child !== undefined));
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** What is between backquotes is code. */
export function prose(text: string): Child[] {
  return text.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

export function faultBox(fault: Fault): HTMLElement {
  const place = fault.line ? `Line ${fault.line}: ` : "";
  const help = fault.help && make("div", { className: "faint" }, ...prose(fault.help));
  return make("div", { className: "box bad", role: "alert" }, place, ...prose(fault.message), help);
}

export function table(head: string[], rows: string[][]): HTMLElement {
  const row = (tag: "th" | "td", cells: string[]): HTMLElement => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  return make("table", {}, row("th", head), ...rows.map((cells) => row("td", cells)));
}

/** A page of `quod explain`, which can run nothing, in the colours of this one. */
export function viewFrame(page: string, title: string): HTMLElement {
  const srcdoc = `${page}<style>:root { color-scheme: ${getComputedStyle(document.body).colorScheme}; }</style>`;
  const frame = make("iframe", { title, srcdoc });
  frame.setAttribute("sandbox", "");
  return frame;
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Each call starts a turn, and gives a test of whether that is still the latest. */
export function turns(): () => () => boolean {
  let latest = 0;
  return () => {
    const own = ++latest;
    return () => own === latest;
  };
}
