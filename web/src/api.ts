// The server's requests and replies.

export interface Program {
  name: string;
  source: string;
}

export interface Rule {
  rule: string;
  invariant?: string;
  variant?: string;
  terms?: string;
  hypothesis?: number | null;
  backwards?: boolean;
}

export type Steps = (Rule | null)[];
export type Goal = { pre: string; update: string; program: string[]; post: string } | { hypotheses: string[]; conclusion: string };

export interface Proof {
  steps: Steps;
  nodes: { depth: number; premise: string; text: string; closed: boolean }[];
  total: boolean;
  selected: number;
  goal: Goal;
  rules: Rule[];
}

export interface Diagnosis {
  valid: boolean;
  conjunct?: string;
  state?: [string, string][];
  certain?: boolean;
}

export interface Hints {
  table: string[][];
  tips: string[];
  conjunct: string | null;
  rule: Rule | null;
}

export interface Check {
  kind: string;
  file: string;
  line: number;
  column: number;
  text: string;
  failure: string;
  status: "proved" | "refuted" | "conditional" | "open";
  reason?: string;
  counterexample?: { inputs: { name: string; value: string }[]; schedule?: { words: string[] } };
  diagnosis?: { summary: string; state: { name: string; value: string }[] };
}

export interface Step {
  word: string;
  line: number;
  /** The process that moves, and then the receiver of a rendezvous. */
  parts: { process: string; text: string }[];
  effects: string[];
}

/** A schedule of a model, and what can follow it. */
export interface Run {
  processes: { name: string; line: number | null }[];
  starts: { words: string[]; state: { name: string; value: string }[] }[];
  steps: Step[];
  cycle: number | null;
  messages: { sent: number | null; received: number; text: string }[];
  state: { name: string; value: string }[] | null;
  failures: { line: number; failure: string; detail: string | null }[];
  stuck: string | null;
  moves: Step[];
}

export interface Start {
  files: string[];
  examples: string[];
  views: { name: string; about: string }[];
  first: string | null;
}

export interface Fault {
  message: string;
  help?: string | null;
  line?: number | null;
  column?: number | null;
}

/** It rejects with a Fault. */
export async function ask<T>(path: string, request: object): Promise<T> {
  const options = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(request) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw { message: "the server does not answer", help: "start `quod serve` again; your work is kept" };
  });
  if (response.ok) return response.json();
  const isJson = response.headers.get("content-type") === "application/json";
  throw isJson ? await response.json() : { message: await response.text() };
}
