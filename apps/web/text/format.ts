const AGES: [unit: string, seconds: number][] = [
  ["y", 365 * 86_400],
  ["w", 7 * 86_400],
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
];

/** "now", "5m", "2d": the distance from the present, in either direction. */
export function age(at: string): string {
  const seconds = Math.abs(Date.now() - Date.parse(at)) / 1000;
  const [unit, size] = AGES.find(([, size]) => seconds >= size) ?? [];
  return size ? `${Math.floor(seconds / size)}${unit}` : "now";
}

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const moment = (at: string): string => moments.format(new Date(at));

const money = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
export const dollars = (amount: number): string => (amount > 0 && amount < 0.005 ? "<$0.01" : money.format(amount));

export const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

export function bytes(count: number): string {
  const power = Math.min(3, Math.floor(Math.log2(count || 1) / 10));
  return `${Number((count / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const OWN_SPELLINGS = new Map(Object.entries({ github: "GitHub", api: "API", ci: "CI", openai: "OpenAI" }));

/** An identifier as a label: "update_after_checkout" gives "Update after checkout". */
export const labelOf = (name: string): string =>
  OWN_SPELLINGS.get(name) ?? name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** The items of a list that someone has typed or pasted. */
export const wordsIn = (text = ""): string[] => text.split(/[\s,]+/).filter(Boolean);

const isMac = /Mac|iPhone|iPad/.test(navigator.userAgent);
export const MOD = isMac ? "⌘" : "Ctrl";
export const ALT = isMac ? "⌥" : "Alt";

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 10) return `${(ms / 1000).toFixed(1)}s`;
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
