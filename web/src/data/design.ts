// The keys of a design that the page shows; docs/design-file.md describes them all.

export type Json = null | boolean | number | string | Json[] | JsonMap;
export interface JsonMap {
  [key: string]: Json;
}

export type Grade = "user" | "primary" | "secondary" | "derived" | "unsourced";

export interface Finding {
  severity: "error" | "warning" | "info";
  code: string;
  subject: string;
  message: string;
  remedy: string;
  file?: string;
  line?: number;
}

export interface Candidate {
  gpu: string;
  hosting: string;
  pricing: string;
  gpus: number;
  variant?: string;
  total_usd: number;
  commitment_usd: number;
  days_p50?: number;
  days_p90?: number;
  tie?: boolean;
  why_lost?: string;
  pins?: JsonMap;
}

export interface Step {
  time_s: number;
  time_low_s: number;
  time_high_s: number;
  mfu: number;
  caveats: string[];
  breakdown_s: Record<string, number>;
  memory_gib: { allocated: number; reserved: number; device: number; capacity: number };
  allocated_gib: Record<string, number>;
}

export interface Run {
  days_p50: number;
  days_p90: number;
  deadline_probability: number;
  goodput: number;
  breakdown_days: Record<string, number>;
}

export interface Network {
  kind: string;
  nodes: number;
  links_per_node: number;
  link_gbps: number;
  planes: number;
  oversubscription: number;
  bisection_gbps?: number;
  tiers: { role: string; switch: string; switches: number; cables: number }[];
}

export interface StorageAmount {
  capacity_bytes: number;
  read_gbytes_per_s: number;
  write_gbytes_per_s: number;
}

export interface StorageTier extends StorageAmount {
  kind: string;
  product?: string;
  units: number;
  needed: StorageAmount;
  bottleneck: { use: string; load: number };
}

export interface Part {
  name: string;
  product?: string;
  quantity: number;
  unit: string;
  unit_price_usd?: number;
  usd?: number;
  grade: Grade;
}

export interface Spending {
  total_usd: number;
  usd_per_gpu_hour: number;
  cumulative_usd: number[];
}

export interface Rent extends Spending {
  hosting: string;
  offer: string;
  pricing: string;
  break_even_month?: number;
}

export interface Quote {
  name: string;
  gpu: string;
  per_gpu_hour_usd: number;
  chosen: boolean;
  gpus?: number;
  finish_days?: number;
  total_usd?: number;
  commitment_usd?: number;
  per_useful_gpu_hour_usd?: number;
  price_to_win_usd?: number;
  why_excluded?: string;
  notes?: string[];
}

export interface Job {
  name: string;
  runs: number;
  gpus: number;
  gpu_hours: number;
  start_days: number;
  finish_days: number;
  waits: { p95_hours: number };
  probability: number;
}

export interface Queue {
  start_days: number;
  period_days: number;
  utilisation: number;
  probability: number;
  largest_job: string;
  timeline: { step_days: number; busy_gpus: number[]; waiting_gpus: number[] };
}

export interface BlendShare {
  hosting: string;
  pricing: string;
  gpus: number;
  gpu_hours: number;
  cost_usd: number;
}

export interface Expansion {
  nodes_added: number;
  price_usd?: number;
  finish_days: number;
  saved_days: number;
}

export interface FabricTrial {
  change: string;
  key: string;
  value: string;
  switches: number;
  commitment_change_usd: number;
  cost_change_usd: number;
  finish_change_days?: number;
}

export interface Assumption {
  figure: string;
  key?: string;
  value: string;
  other_value: string;
  cost_change_usd: number;
  finish_change_days: number;
}

export interface Design {
  kind: "design";
  name: string;
  cluster: {
    gpu: string;
    hosting: string;
    provider?: string;
    offer: string;
    node?: string;
    pricing: string;
    gpus: number;
    nodes: number;
    spare_nodes: number;
    start_days: number;
  };
  layout?: { pp: number; vp: number };
  step?: Step;
  run?: Run;
  networks: Record<"compute" | "storage" | "inband" | "oob", Network>;
  storage: {
    checkpoint_bytes: number;
    dataset_bytes: number;
    save_blocking_s: number;
    restore_s: number;
    tiers: StorageTier[];
    findings: Finding[];
  };
  facility: {
    it_kw: number;
    total_kw: number;
    pue: number;
    it_breakdown_kw: Record<string, number>;
    racks?: number;
    rack_plan?: { floor: { area_m2: number } };
    cooling?: { method: string; airflow_cfm: number; coolant_l_per_min: number; cdus: number };
  };
  cost: {
    total_usd: number;
    commitment_usd: number;
    period_days: number;
    term_days: number;
    usd_per_gpu_hour: number;
    items: { name: string; usd: number; quantity: number; unit: string; grade: Grade }[];
    unpriced: string[];
    ownership?: { utilisation: number };
  };
  parts: {
    total_usd: number;
    groups: { name: string; usd: number; left_out?: boolean; parts: Part[] }[];
  };
  rent_or_own?: { utilisation: number; own: Spending & { node: string }; rents: Rent[] };
  alternatives: Candidate[];
  trade?: Candidate[];
  other_fabrics?: FabricTrial[];
  quotes?: Quote[];
  jobs?: Job[];
  queue?: Queue;
  blend?: { cost_usd: number; shares: BlendShare[] };
  headroom?: { most_tokens?: number; expansions?: Expansion[] };
  assumptions: Assumption[];
  spec: JsonMap & {
    goal: { deadline_days?: number; budget_usd?: number };
    site: { power_kw?: number };
  };
  resolved: JsonMap & { version: string };
  findings: Finding[];
}
