// The routes under /api/v1. The types mirror webapp/api/types.go, as far as the page reads them.

export interface Status {
  revision: string;
  framework: { name: string; role: string };
  mesos: Link;
  yarn: Link;
  store: Link;
  schedulers?: string[];
  elastic: Elastic;
  events: SchedulerEvent[];
  profiles: Profile[];
  nodes: Node[];
  ended: Node[];
  otherNodeManagers: number;
}

export interface Link {
  connected: boolean;
  address?: string;
  problem?: string;
}

export interface Size {
  vcores: number;
  memMB: number;
}

export interface Elastic {
  inUse: boolean;
  obstacle?: string;
  unanchored?: string;
  obtainable: Size;
  pending: { count: number };
  reason?: string;
}

export interface SchedulerEvent {
  time: string;
  text: string;
}

export interface Profile {
  name: string;
  vcores: number;
  memMB: number;
  costCpus: number;
  costMemMB: number;
  elastic: boolean;
  autoscale?: { min: number; max: number; dryRun: boolean };
  diskMB?: number;
  gpus?: number;
  revocable?: boolean;
  reserve?: boolean;
  constraints?: string[];
}

export interface Node {
  id: string;
  profile: string;
  state: string;
  since: string;
  reason?: string;
  failures?: number;
  vcores: number;
  memMB: number;
  constraints?: string[];
  host?: string;
  leaving: boolean;
  cancellable?: boolean;
  leases?: number;
  disk?: string;
  reservation?: string;
}

export interface FlexRequest {
  profile: string;
  instances: number;
  constraints: string[];
  strategy: string;
}

/** Bounds the time for which a leaving node waits for its work. */
export interface Wait {
  deadlineSeconds?: number;
  force?: boolean;
}

export interface FlexResponse {
  nodes: string[];
  warning?: string;
}

export type Direction = "flexup" | "flexdown";

export type DrainRoute = "drain" | "drain/cancel";

/** Go may encode an empty list as null. */
type Nullable<T, Keys extends keyof T> = Omit<T, Keys> & { [Key in Keys]: T[Key] | null };

/** The scheduler wants a token, or another one. */
export class Unauthorized extends Error {}

/** Outlasts the 25 s for which the scheduler holds a long poll. */
const timeoutMs = 40_000;

/** Returns the status; given a revision, once it differs from that or 25 s have passed. */
export async function getStatus(
  token: string,
  after: string,
  signal: AbortSignal,
): Promise<Status> {
  const query = after ? `?after=${encodeURIComponent(after)}` : "";
  const status = await call<Nullable<Status, "profiles" | "nodes" | "ended" | "events">>(
    token,
    `status${query}`,
    {
      signal: AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]),
    },
  );
  const { profiles, nodes, ended, events } = status;
  return {
    ...status,
    profiles: profiles ?? [],
    nodes: nodes ?? [],
    ended: ended ?? [],
    events: events ?? [],
  };
}

export function command(
  token: string,
  route: Direction | DrainRoute,
  request: (FlexRequest | { node: string }) & Wait,
) {
  return call<FlexResponse>(token, route, {
    method: "POST",
    body: JSON.stringify(request),
    signal: AbortSignal.timeout(timeoutMs),
  });
}

async function call<Reply>(token: string, route: string, init: RequestInit): Promise<Reply> {
  // fetch would report a token that no header can carry as a network failure.
  if (/[^ -~]/.test(token)) throw new Unauthorized("The scheduler refused the token.");
  const headers = new Headers();
  if (token) headers.set("Authorization", `Bearer ${token}`);
  if (init.body) headers.set("Content-Type", "application/json");

  // Without credentials, a 401 does not open the browser's own password dialog.
  const response = await fetch(`api/v1/${route}`, {
    ...init,
    headers,
    credentials: "omit",
    cache: "no-store",
  }).catch(() => {
    throw new Error("The scheduler does not answer.");
  });
  if (response.status === 401) throw new Unauthorized("The scheduler refused the token.");

  const body = (await response.json().catch(() => null)) as (Reply & { error?: string }) | null;
  if (response.ok && body) return body;
  throw new Error(body?.error ?? `The answer (HTTP ${String(response.status)}) is not Myriad's.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
