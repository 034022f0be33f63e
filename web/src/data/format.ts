// Numbers for people, as src/base/format.h writes them: about three significant digits.

const likePrintf = { roundingMode: "halfEven" } as const;
const significant = new Intl.NumberFormat("en-US", { ...likePrintf, maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en-US", { ...likePrintf, maximumFractionDigits: 0 });

export function number(value: number): string {
  return (Math.abs(value) >= 1000 ? whole : significant).format(value);
}

function scaled(value: number, units: string[]): string {
  let step = 0;
  while (Math.abs(value) >= 999.5 * 1000 ** step && step < units.length - 1) step++;
  return number(value / 1000 ** step) + (units[step] ?? "");
}

export const count = (value: number): string => scaled(value, ["", "k", "M", "B", "T"]);
export const bytes = (value: number): string =>
  scaled(value, [" B", " kB", " MB", " GB", " TB", " PB", " EB"]);
export const throughput = (gbytesPerSecond: number): string => bytes(gbytesPerSecond * 1e9) + "/s";
export const linkRate = (gbps: number): string => scaled(gbps, [" Gb/s", " Tb/s", " Pb/s"]);
export const power = (kw: number): string => scaled(kw, [" kW", " MW", " GW"]);
export const gib = (value: number): string => number(value) + " GiB";

export function usd(value: number): string {
  const size = Math.abs(value);
  const digits = size >= 0.1 && size < 100 ? size.toFixed(2) : count(size);
  return (value < 0 ? "−$" : "$") + digits;
}

/** A quote is checked to the dollar. */
export function exactUsd(value: number): string {
  return "$" + (value < 1000 && !Number.isInteger(value) ? value.toFixed(2) : whole.format(value));
}

export const usdTick = (value: number): string => (value < 0 ? "−$" : "$") + count(Math.abs(value));

export function percent(fraction: number): string {
  const hundredths = 100 * Math.abs(fraction);
  if (hundredths > 0 && hundredths < 0.05) return "<0.1%";
  const fine = hundredths < 9.95 || (hundredths > 99 && hundredths < 100);
  return number(Number((100 * fraction).toFixed(fine ? 1 : 0))) + "%";
}

/** Rounding must not promise what the model's error never allows. */
export const chance = (probability: number): string =>
  probability > 0.99 ? "over 99%" : percent(probability);

export function seconds(value: number): string {
  if (value === 0) return "0 s";
  if (value < 1e-3) return number(value * 1e6) + " µs";
  if (value < 1) return number(value * 1e3) + " ms";
  if (value < 100) return number(value) + " s";
  if (value < 100 * 60) return number(value / 60) + " min";
  if (value < 48 * 3600) return number(value / 3600) + " h";
  if (value < 2 * 365 * 86400) return number(value / 86400) + " days";
  return number(value / (365 * 86400)) + " years";
}

export const days = (value: number): string => seconds(value * 86400);

/** A change, with its sign; a dash for none. */
export function signed(value: number, format: (size: number) => string): string {
  if (value === 0) return "–";
  return (value < 0 ? "−" : "+") + format(Math.abs(value));
}

export const optional = (value: number | undefined, format: (value: number) => string): string =>
  value === undefined ? "–" : format(value);

export const counted = (amount: number, singular: string, plural = singular + "s"): string =>
  `${number(amount)} ${amount === 1 ? singular : plural}`;

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** A key or an id of ours, such as `waiting_for_data`, as a label. */
export const label = (key: string): string => capitalised(key.replace(/[_-]/g, " "));

export const sum = (values: number[]): number => values.reduce((total, each) => total + each, 0);
