import { useState } from "react";
import type { Output } from "../api/client.ts";
import { wordsIn } from "../text/format.ts";
import { Checkbox, Field, SelectField, SideBySide, TextArea } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";

type Automation = Output<"automations.list">["automations"][number];
type Kind = Automation["trigger"]["kind"];

const TRIGGERS: Record<Kind, { name: string; target?: [label: string, example: string] }> = {
  schedule: { name: "On a schedule", target: ["Cron line", "0 9 * * 1-5"] },
  github: { name: "On a GitHub event", target: ["Repository", "owner/repo"] },
  slack: { name: "On a Slack message", target: ["Channel id", "C0123ABCD"] },
  webhook: { name: "When a webhook is called" },
};

export const readTask = ({ name = "", prompt = "", dailyCap }: Fields) => ({
  name,
  prompt,
  dailyCap: Number(dailyCap),
});

export function TaskFields({ automation }: { automation?: Automation }) {
  return (
    <>
      <SideBySide>
        <Field label="Name" name="name" defaultValue={automation?.name} required />
        <Field
          label="Runs a day, at most"
          name="dailyCap"
          type="number"
          min={1}
          defaultValue={automation?.dailyCap ?? 20}
          required
        />
      </SideBySide>
      <TextArea label="Prompt" name="prompt" defaultValue={automation?.prompt} required />
    </>
  );
}

export const readTrigger = ({ kind, target, timeZone, events }: Fields, data: FormData) => ({
  trigger: { kind: kind as Kind, target, timeZone, events: events ? wordsIn(events) : undefined },
  standing: data.has("standing"),
});

export function TriggerFields() {
  const [kind, setKind] = useState<Kind>("schedule");
  const [label, placeholder] = TRIGGERS[kind].target ?? [];
  return (
    <>
      <SelectField
        label="Trigger"
        name="kind"
        value={kind}
        onChange={({ target }) => setKind(target.value as Kind)}
        options={Object.entries(TRIGGERS).map(([id, { name }]) => [id, name])}
      />
      {label && (
        <SideBySide key={kind}>
          <Field label={label} name="target" placeholder={placeholder} required />
          {kind === "schedule" && (
            <Field label="Time zone" name="timeZone" defaultValue={Intl.DateTimeFormat().resolvedOptions().timeZone} />
          )}
          {kind === "github" && (
            <Field label="Events" name="events" placeholder="issues.opened, release" hint="Empty for all." />
          )}
        </SideBySide>
      )}
      <Checkbox label="Wake one thread each time, in place of starting a new one" name="standing" />
    </>
  );
}
