// A schedule as a message chart: a lifeline for each process, its steps, and an arrow for each message.

import type { Run } from "./api";

const COLUMN = 260;
const ROW = 30;
const MARGIN = 52;
const LETTERS = 31;

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

function label(x: number, y: number, text: string, kind = "", more = ""): SVGElement {
  const letters = [...text];
  const short = letters.length > LETTERS ? `${letters.slice(0, LETTERS - 1).join("")}…` : text;
  return shape("text", { x, y, class: kind }, short, shape("title", {}, text + more));
}

export function chart({ processes, steps, messages, cycle, failures }: Run): SVGElement {
  const x = (name: string | undefined): number => MARGIN + COLUMN * processes.findIndex((it) => it.name === name);
  const y = (step: number): number => ROW * (step + 1.7);
  const [width, height] = [MARGIN + COLUMN * processes.length, y(steps.length)];
  const head = shape("marker", { id: "head", viewBox: "0 0 8 8", refX: 11, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" }, shape("path", { d: "M0 0 8 4 0 8z" }));
  const all = [head];
  if (cycle !== null) {
    all.push(shape("rect", { x: 0, y: y(cycle - 0.5), width, height: ROW * (steps.length - cycle), class: "cycle" }, shape("title", {}, "These steps repeat for ever")));
  }
  for (const { name } of processes) {
    all.push(shape("line", { x1: x(name), x2: x(name), y1: ROW * 0.8, y2: height, class: "life" }), label(x(name) - 8, 16, name, "name"));
  }
  for (const { sent, received, text } of messages) {
    const to = x(steps[received]?.parts.at(-1)?.process);
    const [from, top] = sent === null ? [to - 30, y(-0.7)] : [x(steps[sent]?.parts[0]?.process), y(sent)];
    all.push(shape("line", { x1: from, y1: top, x2: to, y2: y(received), class: "message", "marker-end": "url(#head)" }, shape("title", {}, text)));
  }
  steps.forEach(({ parts, effects }, at) => {
    const kind = failures.length > 0 && cycle === null && at === steps.length - 1 ? "failed" : "";
    all.push(label(4, y(at) + 4, `${at + 1}`, "number"));
    for (const { process, text } of parts) {
      all.push(shape("circle", { cx: x(process), cy: y(at), r: 3.5, class: kind }), label(x(process) + 14, y(at) - 3, text, kind));
    }
    all.push(label(x(parts.at(-1)?.process) + 14, y(at) + 10, effects.join(", "), "effects"));
  });
  return shape("svg", { width, height, role: "img", "aria-label": "Message chart" }, ...all);
}
