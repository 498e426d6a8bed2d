import { Plus, X } from "lucide-react";
import type { Output } from "../api/client.ts";
import { labelOf } from "../text/format.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Field, TextArea } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { readRows, useRowList } from "../ui/use-row-list.ts";

type Scripts = Output<"environments.inspect">["repositories"][string];

const PHASES = {
  initialize: { hint: "Once per clone: install everything. A snapshot holds the result.", example: "npm ci" },
  update_after_checkout: { hint: "When an existing checkout has moved to newer commits.", example: "npm install" },
  startup: { hint: "Each time the machine starts or wakes.", example: "npm run migrate" },
};
const PHASE_NAMES = Object.keys(PHASES) as (keyof typeof PHASES)[];

export function readScripts(repository: string, fields: Fields, data: FormData): Scripts {
  const phases = PHASE_NAMES.flatMap((phase) => {
    const [script, timeout] = [fields[`${repository} ${phase}`], fields[`${repository} ${phase} timeout`]];
    return script ? [[phase, { script, timeoutSeconds: timeout ? Number(timeout) : undefined }]] : [];
  });
  const commands = readRows(data, `${repository} command`, ["name", "script"]).map(({ name, script }) => [
    name.trim(),
    script,
  ]);
  if (new Map(commands as [string, string][]).size < commands.length)
    throw new Error(`Two commands of ${repository} have the same name.`);
  return { ...Object.fromEntries(phases), commands: commands.length > 0 ? Object.fromEntries(commands) : undefined };
}

interface RepositoryScriptsProps {
  name: string;
  scripts: Scripts;
  timeouts: Record<string, number>;
}

export function RepositoryScripts({ name, scripts, timeouts }: RepositoryScriptsProps) {
  const commands = useRowList(Object.entries(scripts.commands ?? {}));
  return (
    <div className="card">
      {PHASE_NAMES.map((phase) => (
        <div key={phase} className="flex gap-3 p-4 max-sm:flex-col">
          <TextArea
            label={labelOf(phase)}
            name={`${name} ${phase}`}
            defaultValue={scripts[phase]?.script}
            hint={PHASES[phase].hint}
            placeholder={`# ${PHASES[phase].example}`}
            isCode
          />
          <div className="w-24">
            <Field
              label="Timeout (s)"
              name={`${name} ${phase} timeout`}
              type="number"
              min={60}
              max={3600}
              defaultValue={scripts[phase]?.timeoutSeconds}
              placeholder={String(timeouts[phase])}
            />
          </div>
        </div>
      ))}
      <div className="space-y-3 p-4">
        <p>
          <span className="font-medium">Commands</span>{" "}
          <span className="ml-1 text-xs text-muted">The agent runs these by name. They never run by themselves.</span>
        </p>
        {commands.rows.map(({ key, value: [command, script] }) => (
          <div key={key} className="flex items-start gap-2">
            <input
              aria-label="Command name"
              name={`${name} command name`}
              defaultValue={command}
              placeholder="test"
              required
              className="control w-28 font-mono text-xs"
            />
            <textarea
              aria-label="Command script"
              name={`${name} command script`}
              defaultValue={script}
              placeholder="npm test"
              spellCheck={false}
              required
              className="control flex-1 resize-none font-mono text-xs field-sizing-content"
            />
            <IconButton label="Remove this command" icon={X} onClick={() => commands.remove(key)} />
          </div>
        ))}
        <Button icon={Plus} onClick={() => commands.add(["", ""])}>
          Add a command
        </Button>
      </div>
    </div>
  );
}
