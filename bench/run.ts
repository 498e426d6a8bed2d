import { readdir, readFile, writeFile } from "node:fs/promises";
import { availableParallelism, cpus } from "node:os";
import { basename, join } from "node:path";
import { Command } from "commander";
import { drawChart } from "./chart.ts";
import { type Report, type Result, summarize } from "./measure.ts";

const command = new Command("npm run bench --")
  .description("Measures the hub from outside, against simulated platforms and a scripted model.")
  .argument("[names...]", "benchmarks to run, by the start of their file names (all)")
  .option("--quick", "small sizes, to check that the benchmarks work")
  .option("--json <file>", "also write the results there")
  .option("--chart <file>", "also draw the times there, as SVG")
  .parse();
const options = command.opts<{ quick?: boolean; json?: string; chart?: string }>();

async function chooseBenchmarks(names: string[]): Promise<string[]> {
  const all: string[] = [];
  for (const file of (await readdir(import.meta.dirname)).filter((name) => name.endsWith(".ts")).sort()) {
    // The text is read because importing a file that is a program of its own, such as this one, would start it.
    const source = await readFile(join(import.meta.dirname, file), "utf8");
    if (/^export (async function|const) run\b/m.test(source)) all.push(basename(file, ".ts"));
  }
  const chosen = names.flatMap((name) => {
    const found = all.filter((benchmark) => benchmark.startsWith(basename(name, ".ts")));
    return found.length > 0 ? found : command.error(`No benchmark "${name}". There are: ${all.join(", ")}.`);
  });
  return names.length > 0 ? [...new Set(chosen)] : all;
}

const figure = (value: number): string => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });

function cells({ name, unit, count, median, p95, target, peer, isMet }: Result): string[] {
  const withUnit = (value: number): string => (unit === "count" ? figure(value) : `${figure(value)} ${unit}`);
  const goals = [
    target?.atMost !== undefined && `<= ${withUnit(target.atMost)}`,
    target?.atLeast !== undefined && `>= ${withUnit(target.atLeast)}`,
    target?.timesPeer !== undefined && `${target.timesPeer}x peer`,
  ];
  return [
    name,
    withUnit(median),
    count > 1 ? withUnit(p95) : "",
    String(count),
    goals.filter(Boolean).join(", "),
    isMet === undefined ? "" : isMet ? "met" : "MISSED",
    peer ? `${peer.name}: ${withUnit(peer.median)} (${peer.timesBetter.toFixed(2)}x)` : "",
  ];
}

function printTable(results: Result[]): void {
  const rows = [["What", "Median", "p95", "n", "Target", "", "Peer"], ...results.map(cells)];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  for (const row of rows) {
    const padded = row.map((cell, column) => cell.padEnd(width(column)));
    console.log(padded.join("  ").trimEnd());
  }
}

const results: Result[] = [];
const report: Report = {
  add(row) {
    results.push(summarize(row));
    console.error(`  ${row.name}`);
  },
  size: (full, quick) => (options.quick ? quick : full),
};
for (const name of await chooseBenchmarks(command.args)) {
  console.error(name);
  try {
    await (await import(`./${name}.ts`)).run(report);
  } catch (error) {
    console.error(`${name} failed:`, error);
    process.exitCode = 1;
  }
}
const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`;
console.log(`\n${hardware}${options.quick ? "; quick sizes" : ""}\n`);
printTable(results);
if (options.json) {
  await writeFile(options.json, `${JSON.stringify({ hardware, quick: options.quick ?? false, results }, null, 2)}\n`);
}
if (options.chart) await writeFile(options.chart, drawChart(results));
