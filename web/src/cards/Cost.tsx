import type { VNode } from "preact";
import type { Part } from "../data/design";
import * as format from "../data/format";
import { Card } from "../ui/Card";
import { Bar, GradeTag, series } from "../ui/marks";
import { Table } from "../ui/Table";
import type { CardProps } from "./props";

export function Cost({ design: { cost } }: CardProps): VNode {
  const items = [...cost.items].sort((a, b) => b.usd - a.usd);
  const largest = Math.max(...items.map((item) => Math.abs(item.usd)));
  const share = cost.ownership ? " Hardware bears its share of the purchase." : "";
  const unpriced =
    cost.unpriced.length > 0 ? ` Unpriced, and so left out: ${cost.unpriced.join("; ")}.` : "";
  return (
    <Card
      title="What the work costs"
      lede={`For ${format.days(cost.period_days)}.${share}${unpriced}`}
    >
      <Table
        caption="The cost by item"
        rows={items}
        columns={[
          { head: "Item", cell: (item) => format.capitalised(item.name), total: "Total" },
          {
            head: "Cost, drawn",
            quiet: true,
            kind: "bar",
            cell: (item) => (
              <Bar
                to={Math.abs(item.usd) / largest}
                colour={item.usd < 0 ? series(2) : undefined}
              />
            ),
          },
          {
            head: "Cost",
            kind: "number",
            cell: (item) => format.usd(item.usd),
            total: format.usd(cost.total_usd),
          },
          cost.total_usd > 0 && {
            head: "Share",
            kind: "number",
            cell: (item) =>
              (item.usd < 0 ? "−" : "") + format.percent(Math.abs(item.usd) / cost.total_usd),
          },
          { head: "Price", cell: (item) => <GradeTag grade={item.grade} /> },
        ]}
      />
    </Card>
  );
}

interface Line {
  name: string;
  usd?: number;
  part?: Part;
  /** Of a group that the buyer has already. */
  left_out?: boolean;
}

function amountOf({ usd, part, left_out }: Line): string {
  if (left_out) return part ? "" : "left out";
  return usd === undefined ? "unpriced" : format.exactUsd(usd);
}

const quantityOf = ({ quantity, unit }: Part) =>
  unit.includes("-") ? `${format.count(quantity)} ${unit}s` : format.number(quantity);

export function Parts({ design: { parts } }: CardProps): VNode | null {
  if (parts.groups.length === 0) return null;
  const lines = parts.groups.flatMap((group): Line[] => [
    group,
    ...group.parts.map((part) => ({ ...part, part, left_out: group.left_out })),
  ]);
  return (
    <Card title="Parts" lede="All that the cheque pays for.">
      <Table
        caption="The parts, by group"
        rows={lines}
        rowClass={(line) => (line.part ? "leaf" : "branch")}
        columns={[
          {
            head: "Part",
            kind: "prose",
            total: "Total",
            cell: ({ name, part }) => (
              <>
                {format.capitalised(name)} <span class="muted">{part?.product}</span>
              </>
            ),
          },
          { head: "Quantity", kind: "number", cell: ({ part }) => part && quantityOf(part) },
          {
            head: "Each",
            kind: "number",
            cell: ({ part }) => part && format.optional(part.unit_price_usd, format.exactUsd),
          },
          {
            head: "Amount",
            kind: "number",
            cell: amountOf,
            total: format.exactUsd(parts.total_usd),
          },
          {
            head: "Price",
            cell: ({ part }) => part?.usd !== undefined && <GradeTag grade={part.grade} />,
          },
        ]}
      />
    </Card>
  );
}
