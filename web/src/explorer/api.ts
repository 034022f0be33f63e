// The server's routes: those that docs/report.md describes, and the page's own.
import type { Design, Finding, Json, JsonMap } from "../data/design";
import type { Views } from "../data/views";

export interface Choices {
  kind: "choices";
  models: { id: string; total_params: number }[];
  gpus: { id: string; name: string }[];
  providers: { id: string; name: string }[];
  examples: { id: string; spec: JsonMap }[];
}

export interface Reason {
  limit: string;
  message: string;
  nearest?: string;
  remedy?: string;
  together?: Record<string, string>;
}

/** A spec, as a map or as text, with keys laid over it. */
export interface Question {
  spec: Json;
  set?: JsonMap;
}

interface Results {
  choices: Choices;
  plan: Design | { kind: "infeasible"; infeasible: { reasons: Reason[] } };
  views: { kind: "views"; views: Views };
  spec: { kind: "spec"; spec: Json; yaml: string };
  model: { kind: "model"; name: string; shape: JsonMap };
  "simulate/step": { kind: "simulate-step"; time_s?: number; healthy_time_s?: number };
}

export class Refusal extends Error {
  constructor(readonly findings: Finding[]) {
    super(findings[0]?.message);
  }
}

/** Whatever went wrong, as findings. */
export function findingsOf(error: unknown): Finding[] {
  if (error instanceof Refusal) return error.findings;
  const remedy = "check that `railyard serve` is running";
  return [
    {
      severity: "error",
      code: "no-answer",
      subject: "",
      message: "the server does not answer",
      remedy,
    },
  ];
}

export const saveToken = (token: string): void => sessionStorage.setItem("token", token);

const pageRoutes = ["choices", "spec", "views"];

const page = Math.random().toString(36).slice(2);
let turn = 0;

export interface Call {
  body?: string | Blob;
  query?: Record<string, string>;
  /** The server stops this page's earlier calls in the same lane. */
  lane?: string;
  signal?: AbortSignal;
}

function send(route: string, { body, query, lane, signal }: Call): Promise<Response> {
  const headers = new Headers();
  const token = sessionStorage.getItem("token");
  if (token) headers.set("Authorization", `Bearer ${token.replace(/[^!-~]/g, "")}`);
  if (lane) headers.set("Railyard-Turn", `${page}-${lane} ${++turn}`);
  // A browser logs every 4xx as an error, though a mistyped field is no fault of the page.
  headers.set("Railyard-Status", "200");
  const search = query ? `?${new URLSearchParams(query).toString()}` : "";
  return fetch(`api/${pageRoutes.includes(route) ? "page" : "v1"}/${route}${search}`, {
    method: body === undefined ? "GET" : "POST",
    body,
    headers,
    signal,
  });
}

/** The answer, with its text as the server wrote it. Throws a `Refusal`. */
export async function ask<Route extends keyof Results>(
  route: Route,
  call: Call = {},
): Promise<{ json: Results[Route] & { findings: Finding[] }; text: string }> {
  const text = await (await send(route, call)).text();
  const json = JSON.parse(text) as Results[Route] & { findings: Finding[] };
  if ((json.kind as string) === "error") throw new Refusal(json.findings);
  return { json, text };
}

export async function askForFile(route: "report" | "archive", design: string): Promise<Blob> {
  const response = await send(route, { body: design });
  if (response.headers.has("Content-Disposition")) return response.blob();
  throw new Refusal(((await response.json()) as { findings: Finding[] }).findings);
}
