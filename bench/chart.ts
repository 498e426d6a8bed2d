import type { Result } from "./measure.ts";

const ROW_HEIGHT = 26;
const LABEL_WIDTH = 470;
/** Where a bar ends that just meets its target. */
const TARGET_WIDTH = 130;
const LONGEST_BAR = 2.2;

const escapeText = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** Each time as a bar beside its target, in SVG. */
export function drawChart(results: Result[]): string {
  const timed = results.flatMap(({ name, unit, median, target }) =>
    target?.atMost && (unit === "ms" || unit === "s") ? [{ name, unit, median, atMost: target.atMost }] : [],
  );
  const rows = timed.map(({ name, unit, median, atMost }, index) => {
    const y = (index + 1) * ROW_HEIGHT + 8;
    const width = Math.round(Math.min(median / atMost, LONGEST_BAR) * TARGET_WIDTH);
    const figure = `${median.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit} of ${atMost}`;
    return `<text x="${LABEL_WIDTH - 10}" y="${y + 13}" text-anchor="end">${escapeText(name)}</text>
<rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="17" rx="3" fill="${median <= atMost ? "#2f9e6e" : "#d9822b"}"/>
<text x="${LABEL_WIDTH + Math.max(width, TARGET_WIDTH) + 8}" y="${y + 13}">${figure}</text>`;
  });
  const height = (timed.length + 1) * ROW_HEIGHT + 16;
  const targetX = LABEL_WIDTH + TARGET_WIDTH;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 880 ${height}" font-family="sans-serif" font-size="13" fill="#24292f">
<title>Median times beside their targets</title>
<rect width="880" height="${height}" fill="#fff"/>
${rows.join("\n")}
<path d="M${targetX} 26V${height - 6}" stroke="#57606a" stroke-dasharray="3 3"/>
<text x="${targetX}" y="18" text-anchor="middle">target</text>
</svg>
`;
}
