import { Plus } from "lucide-react";
import { useState } from "react";
import type { Output } from "../api/client.ts";
import { act, type Project, useAnswer, useMe } from "../api/queries.ts";
import { labelOf, wordsIn } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { ShownOnce } from "../ui/copying.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Checkbox, Field, SelectField, SideBySide, TextArea, Toggle } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Row, Rows } from "../ui/rows.tsx";

type Automation = Output<"automations.list">["automations"][number];
type Kind = Automation["trigger"]["kind"];

const TRIGGERS: Record<Kind, { name: string; target?: [label: string, example: string] }> = {
  schedule: { name: "On a schedule", target: ["Cron line", "0 9 * * 1-5"] },
  github: { name: "On a GitHub event", target: ["Repository", "owner/repo"] },
  slack: { name: "On a Slack message", target: ["Channel id", "C0123ABCD"] },
  webhook: { name: "When a webhook is called" },
};

const readTask = ({ name = "", prompt = "", dailyCap }: Fields) => ({ name, prompt, dailyCap: Number(dailyCap) });

function TaskFields({ automation }: { automation?: Automation }) {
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

function TriggerFields() {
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

function Automations({ projectId }: { projectId: string }) {
  const me = useMe();
  return (
    <Rows empty="No automations.">
      {useAnswer("automations.list", { projectId }).automations.map((automation) => {
        const { id: automationId, name, trigger, enabled, nextRunAt, runsToday, dailyCap, ownerId } = automation;
        const mayManage = ownerId === me.id || me.role === "admin";
        const facts = [trigger.events?.join(", "), `${runsToday} of ${dailyCap} runs today`]
          .filter(Boolean)
          .join(" · ");
        return (
          <Row
            key={automationId}
            title={
              <>
                {name} <Badge>{labelOf(trigger.kind)}</Badge>
              </>
            }
            detail={
              <>
                {trigger.target && (
                  <>
                    <code className="font-mono">{trigger.target}</code> ·{" "}
                  </>
                )}
                {facts}{" "}
                {nextRunAt && (
                  <>
                    · next <When at={nextRunAt} />
                  </>
                )}
              </>
            }
          >
            <Toggle
              label={`Run ${name}`}
              isOn={enabled}
              disabled={!mayManage}
              onChange={(enabled) => act("automations.configure", { automationId, enabled })}
            />
            <FormDialog
              trigger={<Button>{ownerId === me.id ? "Edit" : "View"}</Button>}
              title={name}
              isReadOnly={ownerId !== me.id}
              onSubmit={(fields) => act("automations.configure", { automationId, ...readTask(fields) })}
            >
              <TaskFields automation={automation} />
            </FormDialog>
            {mayManage && (
              <RemoveButton
                name={name}
                consequence="Its threads stay."
                onRemove={() => act("automations.delete", { automationId })}
              />
            )}
          </Row>
        );
      })}
    </Rows>
  );
}

export function AutomationsPage({ project }: { project: Project }) {
  const [webhookUrl, setWebhookUrl] = useState<string>();
  async function create(fields: Fields, data: FormData) {
    const { kind, target, timeZone, events } = fields;
    const trigger = { kind: kind as Kind, target, timeZone, events: events ? wordsIn(events) : undefined };
    setWebhookUrl(
      (
        await act("automations.create", {
          projectId: project.id,
          ...readTask(fields),
          trigger,
          standing: data.has("standing"),
        })
      ).url,
    );
  }
  const add = (
    <FormDialog
      trigger={
        <Button look="primary" icon={Plus}>
          New automation
        </Button>
      }
      title="New automation"
      description="It runs as you."
      submit="Create"
      onSubmit={create}
    >
      <TaskFields />
      <TriggerFields />
    </FormDialog>
  );
  return (
    <Page
      within={project.name}
      title="Automations"
      description="Prompts that run on a schedule, or when something happens."
      action={add}
    >
      <Automations projectId={project.id} />
      {webhookUrl && (
        <ShownOnce
          title="The webhook’s address"
          description="Copy it now: it is shown this once. Whoever has it can start a run."
          onClose={() => setWebhookUrl(undefined)}
          label="Webhook address"
          text={webhookUrl}
        />
      )}
    </Page>
  );
}
