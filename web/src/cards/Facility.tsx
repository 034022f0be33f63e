import type { VNode } from "preact";
import type { Design } from "../data/design";
import * as format from "../data/format";
import type { Elevation, Racks } from "../data/views";
import { ElevationDrawing, FloorDrawing, roleColours } from "../drawings/RackDrawings";
import { Card, Legend, Numbers } from "../ui/Card";
import { Bar } from "../ui/marks";
import { Table } from "../ui/Table";
import type { CardProps } from "./props";

const mostElevations = 12;

const roleName = (role: string) => (role === "cdu" ? "Coolant unit" : format.label(role));

function legendOf(roles: string[]): [string, string][] {
  const shown = roles.map((role) => (role === "fabric-manager" ? "management" : role));
  return [...new Set(shown)].map((role) => [roleColours[role] ?? "", roleName(role)]);
}

/** Each way to fill a rack, with how many are filled so; the commonest first. */
function kindsOf(racks: Racks): (Elevation & { count: number })[] {
  const kinds = racks.elevations.map((rack) => ({ ...rack, count: 0 }));
  for (const { elevation } of racks.places) {
    const kind = kinds[elevation];
    if (kind) kind.count++;
  }
  return kinds.sort((a, b) => b.count - a.count);
}

function contentsOf({ devices }: Elevation): string {
  const counts = new Map<string, number>();
  for (const { model, role } of devices)
    counts.set(model || role, (counts.get(model || role) ?? 0) + 1);
  return [...counts].map(([model, count]) => `${count} × ${model}`).join(", ");
}

function coolingOf({ cooling }: Design["facility"]): string {
  if (!cooling) return "";
  const air = ` Cooling takes ${format.number(cooling.airflow_cfm)} CFM of air`;
  if (cooling.cdus === 0) return `${air}.`;
  return `${air}, and ${format.number(cooling.coolant_l_per_min)} L/min of coolant from ${format.counted(cooling.cdus, "CDU")}.`;
}

export function Power({ design: { facility, spec }, views }: CardProps): VNode {
  const uses = Object.entries(facility.it_breakdown_kw).filter(([, kw]) => kw > 0);
  uses.push(["cooling and losses", facility.total_kw - facility.it_kw]);
  const limit = spec.site.power_kw
    ? ` The site allows ${format.power(spec.site.power_kw)} with cooling.`
    : "";
  const site = views.racks
    ? limit + coolingOf(facility)
    : " The provider houses the nodes, so there are no racks to plan.";
  return (
    <Card
      title="Power"
      lede={`At the peak, ${format.power(facility.it_kw)} of IT at a PUE of ${format.number(facility.pue)}.${site}`}
    >
      <Table
        caption="Power by use"
        rows={uses}
        columns={[
          { head: "Use", cell: ([use]) => format.label(use), total: "From the utility" },
          {
            head: "Power, drawn",
            quiet: true,
            kind: "bar",
            cell: ([, kw]) => <Bar to={kw / facility.total_kw} />,
          },
          {
            head: "Power",
            kind: "number",
            cell: ([, kw]) => format.power(kw),
            total: format.power(facility.total_kw),
          },
          {
            head: "Share",
            kind: "number",
            cell: ([, kw]) => format.percent(kw / facility.total_kw),
          },
        ]}
      />
    </Card>
  );
}

export function Floor({ design: { facility }, views: { racks } }: CardProps): VNode | null {
  if (!racks) return null;
  const kinds = kindsOf(racks);
  const roles = [...new Set(kinds.map((kind) => kind.role))].map((role) => {
    const own = kinds.filter((kind) => kind.role === role);
    return {
      role,
      count: format.sum(own.map((kind) => kind.count)),
      most: Math.max(...own.map((kind) => kind.kw)),
      all: format.sum(own.map((kind) => kind.kw * kind.count)),
    };
  });
  const area = format.number(facility.rack_plan?.floor.area_m2 ?? 0);
  return (
    <Card
      title="The floor"
      lede={`${format.counted(facility.racks ?? 0, "rack")} on ${area} m², with ${facility.cooling?.method ?? "air"} cooling. A deeper shade is nearer the rack's power limit; numbers, where they fit, are kW.`}
    >
      <Legend items={legendOf(roles.map(({ role }) => role))} />
      <FloorDrawing racks={racks} />
      <Numbers>
        <Table
          caption="Racks by role"
          rows={roles}
          columns={[
            { head: "Role", cell: (row) => roleName(row.role) },
            { head: "Racks", kind: "number", cell: (row) => format.number(row.count) },
            { head: "The fullest", kind: "number", cell: (row) => format.power(row.most) },
            { head: "Together", kind: "number", cell: (row) => format.power(row.all) },
          ]}
        />
      </Numbers>
    </Card>
  );
}

export function Elevations({ views: { racks } }: CardProps): VNode | null {
  if (!racks) return null;
  const kinds = kindsOf(racks).filter((kind) => kind.devices.length > 0);
  const isFirstOfRole = (kind: Elevation) => kinds.find(({ role }) => role === kind.role) === kind;
  const drawn = [
    ...kinds.filter(isFirstOfRole),
    ...kinds.filter((kind) => !isFirstOfRole(kind)),
  ].slice(0, mostElevations);
  const part = drawn.length < kinds.length ? ` The table has all ${kinds.length}.` : "";
  return (
    <Card
      title="Rack elevations"
      lede={`One of each way that a rack is filled, from the front, in rack units.${part}`}
    >
      <Legend items={legendOf(drawn.flatMap(({ devices }) => devices.map(({ role }) => role)))} />
      <div class="elevations">
        {drawn.map((rack) => (
          <figure key={rack.rack}>
            <ElevationDrawing rack={rack} />
            <figcaption>
              <b>{rack.rack}</b>{" "}
              {rack.count > 1 && <span class="muted">× {format.number(rack.count)}</span>}
              <Bar track to={rack.kw / rack.limit_kw} />
              {format.number(rack.kw)} of {format.power(rack.limit_kw)}
            </figcaption>
          </figure>
        ))}
      </div>
      <Numbers>
        <Table
          caption="Each way that a rack is filled"
          rows={kinds}
          columns={[
            { head: "Like", cell: (rack) => rack.rack },
            { head: "Racks", kind: "number", cell: (rack) => format.number(rack.count) },
            { head: "Holds", kind: "prose", cell: contentsOf },
            {
              head: "Units",
              kind: "number",
              cell: (rack) => `${rack.used_units} of ${rack.units}`,
            },
            { head: "Power", kind: "number", cell: (rack) => format.power(rack.kw) },
            {
              head: "Weight",
              kind: "number",
              cell: (rack) => `${format.number(rack.weight_kg)} kg`,
            },
          ]}
        />
      </Numbers>
    </Card>
  );
}
