import { useDeferredValue, useState } from "react";
import type { Output } from "../api/client.ts";
import { useAnswer, useIsAdmin } from "../api/queries.ts";
import { compact, dollars } from "../text/format.ts";
import { Select } from "../ui/fields.tsx";
import { Page, Section } from "../ui/page.tsx";
import { useFirstRows } from "../ui/rows.tsx";
import { Meter, SpendingCaps } from "./spending-caps.tsx";

type Totals = Output<"usage.report">["byDay"];
type Measure = "dollars" | "tokens";

const DAY_MS = 86_400_000;
const SHOW = { dollars, tokens: (count: number) => `${compact(count)} tokens` };
const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

function DailyChart({ from, days, totals, measure }: { from: string; days: number; totals: Totals; measure: Measure }) {
  const [pointedAt, pointAt] = useState<number>();
  const bars = Array.from({ length: days }, (_, index) => {
    const day = new Date(Date.parse(from) + index * DAY_MS);
    return {
      name: dayName.format(day),
      amount: totals.find(({ id }) => day.toISOString().startsWith(id))?.[measure] ?? 0,
    };
  });
  const most = Math.max(...bars.map(({ amount }) => amount));
  const shown = bars[pointedAt ?? -1] ?? {
    name: `Last ${days} days`,
    amount: bars.reduce((sum, { amount }) => sum + amount, 0),
  };
  const reading = bars
    .filter(({ amount }) => amount > 0)
    .map(({ name, amount }) => `${name}: ${SHOW[measure](amount)}`);
  return (
    <div className="rounded-lg border p-4">
      <p className="text-xs text-muted">{shown.name}</p>
      <p className="text-2xl font-semibold tracking-tight tabular-nums">{SHOW[measure](shown.amount)}</p>
      <p className="border-b border-dashed text-right text-xs text-muted">{SHOW[measure](most)}</p>
      <div
        role="img"
        aria-label={`By day. ${reading.join(", ")}`}
        className="flex h-36 border-b"
        onPointerLeave={() => pointAt(undefined)}
      >
        {bars.map(({ name, amount }, index) => (
          <div key={name} className="flex flex-1 items-end px-px hover:bg-hover" onPointerEnter={() => pointAt(index)}>
            <div className="w-full rounded-t-xs bg-brand" style={{ height: `${most && (100 * amount) / most}%` }} />
          </div>
        ))}
      </div>
      <p className="mt-1 flex justify-between text-xs text-muted">
        <span>{bars[0]?.name}</span>
        <span>{bars.at(-1)?.name}</span>
      </p>
    </div>
  );
}

function Ranking({ title, totals, measure }: { title: string; totals: Totals; measure: Measure }) {
  const ranked = useFirstRows(totals.toSorted((left, right) => right[measure] - left[measure]));
  return (
    <Section title={title}>
      <ul className="space-y-3 rounded-lg border p-4">
        {ranked.length === 0 && <li className="text-muted">Nothing yet.</li>}
        {ranked.map((total) => (
          <li key={total.id} className="space-y-1">
            <p className="flex justify-between gap-3">
              <span className="truncate">{total.name}</span>
              <span className="shrink-0 text-muted tabular-nums">{SHOW[measure](total[measure])}</span>
            </p>
            <Meter share={total[measure] / (ranked[0]?.[measure] || 1)} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Charts({ days, measure }: { days: number; measure: Measure }) {
  const { from, byDay, byProject, byUser } = useAnswer("usage.report", { days });
  return (
    <>
      <DailyChart totals={byDay} {...{ from, days, measure }} />
      <div className="grid grid-cols-1 gap-6 sm:grid-cols-2">
        <Ranking title="By project" totals={byProject} measure={measure} />
        <Ranking title="By person" totals={byUser} measure={measure} />
      </div>
    </>
  );
}

export function UsagePage() {
  const [days, setDays] = useState(30);
  const [measure, setMeasure] = useState<Measure>("dollars");
  const choices = (
    <div className="flex gap-2">
      <Select
        aria-label="Measure"
        options={[
          ["dollars", "Cost"],
          ["tokens", "Tokens"],
        ]}
        onChange={({ target }) => setMeasure(target.value as Measure)}
      />
      <Select
        aria-label="Period"
        value={days}
        options={["7", "30", "90"].map((count) => [count, `${count} days`])}
        onChange={({ target }) => setDays(Number(target.value))}
      />
    </div>
  );
  return (
    <Page
      title="Usage"
      description={`What ${useIsAdmin() ? "all" : "your"} threads have spent on models.`}
      action={choices}
    >
      <Charts days={useDeferredValue(days)} measure={measure} />
      <SpendingCaps />
    </Page>
  );
}
