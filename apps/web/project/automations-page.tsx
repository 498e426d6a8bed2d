import { Plus } from "lucide-react";
import { useState } from "react";
import { editOf } from "../api/edit-of.ts";
import { act, type Project, useAnswer, useMe } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { ShownOnce } from "../ui/copying.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { Toggle } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import { readTask, readTrigger, TaskFields, TriggerFields } from "./automation-fields.tsx";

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
            <EditDialog
              trigger={<Button>{ownerId === me.id ? "Edit" : "View"}</Button>}
              title={name}
              isReadOnly={ownerId !== me.id}
              latest={automation}
              onSubmit={(fields, _, base) =>
                act("automations.configure", { automationId, ...editOf(base, readTask(fields)) })
              }
            >
              {(base) => <TaskFields automation={base} />}
            </EditDialog>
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
    const { url } = await act("automations.create", {
      projectId: project.id,
      ...readTask(fields),
      ...readTrigger(fields, data),
    });
    setWebhookUrl(url);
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
