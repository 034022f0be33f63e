import type { VNode } from "preact";
import type { Network } from "../data/design";
import * as format from "../data/format";
import { FabricDrawing } from "../drawings/FabricDrawing";
import { Card } from "../ui/Card";
import { Table } from "../ui/Table";
import type { CardProps } from "./props";

const kindNames: Record<string, string> = {
  infiniband: "InfiniBand",
  roce: "RoCE",
  efa: "EFA",
  tcpx: "GPUDirect-TCPX",
  tcp: "Ethernet",
};
const roleNames: Record<string, string> = { inband: "In-band", oob: "Out-of-band" };

const kindOf = (network: Network) => kindNames[network.kind] ?? format.label(network.kind);
const linksOf = (network: Network) =>
  `${network.links_per_node} × ${format.linkRate(network.link_gbps)}`;

export function Fabric({ design, views: { fabric }, controls }: CardProps): VNode {
  const compute = design.networks.compute;
  if (!fabric) {
    return (
      <Card
        title="The compute fabric"
        lede="None is needed: the links between the GPUs carry the job."
      >
        {null}
      </Card>
    );
  }
  const rented = compute.tiers.length === 0;
  const lede = [
    rented
      ? "The provider runs it, and does not publish its switches."
      : "These are real devices and cables.",
    fabric.rows.some((row) => row.devices.length < row.count) &&
      "A number such as +8 counts those left out.",
    fabric.rows[1]?.devices.some((leaf) => leaf.rail > 0) &&
      "Each colour is a rail: the same adapter of every node.",
    fabric.links.some(({ cables }) => cables > 1) && "A thick line is several cables.",
    compute.planes > 1 && `One of ${compute.planes} like planes is drawn.`,
  ];
  const provider = design.cluster.provider ?? design.cluster.hosting;
  return (
    <Card title="The compute fabric" lede={lede.filter(Boolean).join(" ")}>
      <FabricDrawing
        fabric={fabric}
        cloud={rented ? `${provider}: ${kindOf(compute)}, ${linksOf(compute)} a node` : undefined}
        failed={controls?.failedSpine}
        onSpine={controls?.failSpine}
      />
      {controls?.spineTrial}
    </Card>
  );
}

export function Networks({ design }: CardProps): VNode {
  const networks = Object.entries(design.networks).filter(([, network]) => network.kind !== "none");
  const owned = networks.some(([, network]) => network.tiers.length > 0);
  const models = (network: Network) =>
    [...new Set(network.tiers.map((tier) => tier.switch))].join(", ");
  const tiers = (network: Network) =>
    network.tiers.map((tier) => `${format.number(tier.switches)} ${tier.role}`).join(" + ");
  return (
    <Card title="Networks">
      <Table
        caption="The networks"
        rows={networks}
        columns={[
          { head: "Network", cell: ([role]) => roleNames[role] ?? format.label(role) },
          { head: "Kind", cell: ([, network]) => kindOf(network) },
          { head: "Each node", kind: "number", cell: ([, network]) => linksOf(network) },
          owned && {
            head: "Switches",
            kind: "prose",
            cell: ([, network]) => (
              <>
                {tiers(network) || "–"} <span class="muted">{models(network)}</span>
              </>
            ),
          },
          owned && {
            head: "Cables",
            kind: "number",
            cell: ([, network]) =>
              format.number(format.sum(network.tiers.map((tier) => tier.cables))),
          },
          {
            head: "Oversubscription",
            kind: "number",
            cell: ([, network]) => `${format.number(network.oversubscription)}:1`,
          },
          owned && {
            head: "Bisection",
            kind: "number",
            cell: ([, network]) => format.optional(network.bisection_gbps, format.linkRate),
          },
        ]}
      />
    </Card>
  );
}

export function OtherFabrics({
  design: { other_fabrics: trials = [], run },
  controls,
}: CardProps): VNode | null {
  if (trials.length === 0) return null;
  return (
    <Card title="Other fabrics" lede="The same nodes and work, with one change.">
      <Table
        caption="What another fabric would change"
        rows={trials}
        columns={[
          { head: "Change", cell: (trial) => format.capitalised(trial.change) },
          { head: "Switches", kind: "number", cell: (trial) => format.number(trial.switches) },
          {
            head: "Cheque",
            kind: "number",
            cell: (trial) => format.signed(trial.commitment_change_usd, format.usd),
          },
          {
            head: "Cost",
            kind: "number",
            cell: (trial) => format.signed(trial.cost_change_usd, format.usd),
          },
          run && {
            head: "Finish",
            kind: "number",
            cell: (trial) => format.signed(trial.finish_change_days ?? 0, format.days),
          },
          controls && {
            head: "Try",
            quiet: true,
            kind: "number",
            cell: (trial) => (
              <button
                class="small"
                aria-label={`Try ${trial.change}`}
                onClick={() => controls.change({ [trial.key]: trial.value })}
              >
                Try
              </button>
            ),
          },
        ]}
      />
    </Card>
  );
}
