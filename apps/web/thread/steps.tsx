import {
  Bot,
  FilePen,
  FileText,
  GitPullRequest,
  Globe,
  type LucideIcon,
  SquareTerminal,
  Timer,
  Wrench,
} from "lucide-react";
import { callSubject } from "../../../core/agent/call-subject.ts";
import { counted, duration, labelOf } from "../text/format.ts";
import { Log } from "../text/log.tsx";
import { Spinner } from "../ui/button.tsx";
import { Fold } from "../ui/fold.tsx";
import { Badge } from "../ui/marks.tsx";
import type { Setup, Step } from "./to-rows.ts";

const SHOWN_STEPS = 4;
/** How the hub marks text for the model, which people need not see. */
const DATA_WRAPPER = /^<data [^>]*>\n(.*)\n<\/data>$/s;
/** A map, since a model may call a tool by any name, such as "constructor". */
const TOOLS = new Map<string, [verb: string, icon: LucideIcon]>([
  ["bash", ["Run", SquareTerminal]],
  ["read_file", ["Read", FileText]],
  ["write_file", ["Write", FilePen]],
  ["edit_file", ["Edit", FilePen]],
  ["fetch_page", ["Fetch", Globe]],
  ["open_pull_request", ["Open pull request", GitPullRequest]],
  ["start_subagent", ["Start subagent", Bot]],
  ["set_timer", ["Set timer", Timer]],
]);

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

function StepDetails({ input, result }: Step) {
  const given = Object.entries(input).map(([name, value]) =>
    name === "command" ? `$ ${asText(value)}` : `${name}: ${asText(value)}`,
  );
  return (
    <div className="mb-2 ml-5.5 space-y-1">
      {given.length > 0 && <Log text={given.join("\n")} />}
      {result?.content.map((block, index) =>
        block.type === "text" ? (
          <Log key={index} text={block.text.replace(DATA_WRAPPER, "$1")} />
        ) : (
          <img
            key={index}
            src={`data:${block.mimeType};base64,${block.data}`}
            alt="What the tool saw"
            className="max-h-80 rounded-md border"
          />
        ),
      )}
    </div>
  );
}

function StepLine({ step, isLive }: { step: Step; isLive: boolean }) {
  const { name, input, result } = step;
  const [verb, Icon] = TOOLS.get(name) ?? [labelOf(name), Wrench];
  const hasFailed = result?.isError || Boolean(result?.exitCode);
  const summary = (
    <>
      {!result && isLive ? <Spinner /> : <Icon />}
      <span className="shrink-0">{verb}</span>
      <span className="truncate font-mono text-xs">{callSubject(input).slice(0, 300)}</span>
      {hasFailed && <Badge tone="bad">{result?.exitCode ? `Exit ${result.exitCode}` : "Failed"}</Badge>}
    </>
  );
  return (
    <Fold summary={summary}>
      <StepDetails {...step} />
    </Fold>
  );
}

/** A run of tool calls, of which only the latest are listed. */
export function Steps({ steps, isLive }: { steps: Step[]; isLive: boolean }) {
  const folded = steps.length > SHOWN_STEPS + 1 ? steps.length - SHOWN_STEPS : 0;
  const lines = steps.map((step) => <StepLine key={step.id} {...{ step, isLive }} />);
  return (
    <div>
      {folded > 0 && (
        <Fold summary={counted(folded, "earlier step")}>
          <div className="ml-1.5 border-l pl-3.5">{lines.slice(0, folded)}</div>
        </Fold>
      )}
      {lines.slice(folded)}
    </div>
  );
}

export function SetupLine({ setup: { repository, phase, output, ending }, isLive }: { setup: Setup; isLive: boolean }) {
  const isRunning = !ending && isLive;
  const hasFailed = ending !== undefined && ending.outcome !== "succeeded";
  const summary = (
    <>
      {isRunning ? <Spinner /> : <Wrench />}
      <span className="shrink-0">{labelOf(phase)}</span>
      <span className="truncate font-mono text-xs">{repository}</span>
      {ending && <span className="shrink-0 text-xs">{duration(ending.durationMs)}</span>}
      {hasFailed && <Badge tone="bad">{labelOf(ending.outcome)}</Badge>}
    </>
  );
  return (
    <div>
      <Fold summary={summary} startsOpen={hasFailed || (isRunning && output !== "")}>
        <Log text={output} fromEnd className="mb-2 ml-5.5" />
      </Fold>
    </div>
  );
}
