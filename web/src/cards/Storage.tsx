import type { VNode } from "preact";
import * as format from "../data/format";
import { Card } from "../ui/Card";
import { Bar, Notes } from "../ui/marks";
import { Table } from "../ui/Table";
import type { CardProps } from "./props";

const tierNames: Record<string, string> = { "local-nvme": "Local NVMe" };

const measures = [
  { name: "Capacity", key: "capacity_bytes", format: format.bytes },
  { name: "Reading", key: "read_gbytes_per_s", format: format.throughput },
  { name: "Writing", key: "write_gbytes_per_s", format: format.throughput },
] as const;

export function Storage({ design: { storage } }: CardProps): VNode {
  const rows = storage.tiers.flatMap((tier) =>
    measures.map((measure, index) => {
      const [needed, provided] = [tier.needed[measure.key], tier[measure.key]];
      return { tier, measure, index, needed, provided, load: provided > 0 ? needed / provided : 0 };
    }),
  );
  const lede =
    storage.checkpoint_bytes > 0
      ? `The dataset is ${format.bytes(storage.dataset_bytes)}, and a checkpoint ${format.bytes(storage.checkpoint_bytes)}. A save stops training for ${format.seconds(storage.save_blocking_s)}, and a restart reads for ${format.seconds(storage.restore_s)}.`
      : "With no job to size it by, the need follows NVIDIA's general guidance.";
  return (
    <Card title="Needed against provided" lede={lede}>
      <Table
        caption="Each storage tier's need and provision"
        rows={rows}
        rowClass={({ index }) => index < measures.length - 1 && "joined"}
        columns={[
          {
            head: "Tier",
            cell: ({ tier, index }) =>
              [
                <b key="name">{tierNames[tier.kind] ?? format.label(tier.kind)}</b>,
                <span key="product" class="muted">
                  {tier.units > 0 && `${format.number(tier.units)} × `}
                  {tier.product ?? "not in the catalog"}
                </span>,
                <span key="use" class="muted">
                  {tier.product && tier.units === 0
                    ? "billed by use"
                    : tier.bottleneck.load > 0 &&
                      `tightest for ${format.label(tier.bottleneck.use).toLowerCase()}`}
                </span>,
              ][index],
          },
          { head: "Measure", cell: ({ measure }) => measure.name },
          {
            head: "Needed",
            kind: "number",
            cell: ({ measure, needed }) => (needed > 0 ? measure.format(needed) : "–"),
          },
          {
            head: "Provided",
            kind: "number",
            cell: ({ measure, provided }) => measure.format(provided),
          },
          {
            head: "Use, drawn",
            quiet: true,
            kind: "bar",
            cell: ({ load }) => (
              <Bar track to={load} colour={load > 1.001 ? "var(--bad)" : undefined} />
            ),
          },
          {
            head: "Use",
            kind: "number",
            cell: ({ load }) => (load > 0 ? format.percent(load) : "–"),
          },
        ]}
      />
      <Notes findings={storage.findings} />
    </Card>
  );
}
