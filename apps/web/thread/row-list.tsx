import { CircleAlert, CirclePause, CircleStop, History } from "lucide-react";
import { memo } from "react";
import { dollars, duration } from "../text/format.ts";
import { Markdown } from "../text/markdown.tsx";
import { Fold } from "../ui/fold.tsx";
import { EntryLine, Line } from "./entry-line.tsx";
import { SetupLine, Steps } from "./steps.tsx";
import type { Row } from "./to-rows.ts";

function Ending({ entry: { outcome, text, at }, turn }: Extract<Row, { kind: "ending" }>) {
  return (
    <>
      {outcome === "failed" && (
        <Line icon={CircleAlert} className="text-bad">
          {text}
        </Line>
      )}
      {outcome === "paused" && (
        <Line icon={CirclePause} className="text-warn">
          {text}
        </Line>
      )}
      {outcome === "stopped" && <Line icon={CircleStop}>Stopped</Line>}
      {turn && (
        <p className="pb-2 text-xs text-muted">
          Worked for {duration(Date.parse(at) - Date.parse(turn.startedAt))}
          {turn.dollars > 0 && ` · ${dollars(turn.dollars)}`}
        </p>
      )}
    </>
  );
}

const StillEntry = memo(EntryLine);

function RowView({ row, isLive, isReplaced }: { row: Row; isLive: boolean; isReplaced?: boolean }) {
  switch (row.kind) {
    case "entry":
      return <StillEntry entry={row.entry} isReplaced={isReplaced} />;
    case "answer":
      return (
        <div className="py-1.5">
          <Markdown text={row.text} />
        </div>
      );
    case "steps":
      return <Steps steps={row.steps} isLive={isLive} />;
    case "setup":
      return <SetupLine setup={row.setup} isLive={isLive} />;
    case "ending":
      return <Ending {...row} />;
    case "earlier":
      return (
        <Fold
          summary={
            <>
              <History /> Earlier version
            </>
          }
        >
          <div className="ml-1.5 border-l pl-3.5">
            <RowList rows={row.rows} isWorking={false} isReplaced />
          </div>
        </Fold>
      );
  }
}

export const RowList = memo(
  ({ rows, isWorking, isReplaced }: { rows: Row[]; isWorking: boolean; isReplaced?: boolean }) => {
    const lastEnding = rows.findLastIndex(({ kind }) => kind === "ending");
    return rows.map((row, index) => (
      <RowView
        key={`${row.seq} ${row.kind}`}
        row={row}
        isLive={isWorking && index > lastEnding}
        isReplaced={isReplaced}
      />
    ));
  },
);
