import { FileUp, Plus } from "lucide-react";
import type { ReactElement } from "react";
import { toast } from "sonner";
import type { Output } from "../api/client.ts";
import { act, type Project, useAnswer } from "../api/queries.ts";
import { counted } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { Checkbox, Field, TextArea } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Badge, When } from "../ui/marks.tsx";
import { Page, Section } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Row, Rows } from "../ui/rows.tsx";

type Variable = Output<"variables.list">["variables"][number];
interface Place {
  projectId: string;
  scope: "shared" | "personal";
}

const SCOPES = {
  shared: { title: "Shared", description: "Every thread of the project gets these." },
  personal: {
    title: "Personal",
    description: "Only your threads get these, in place of a shared one of the same name.",
  },
};

const readMarks = (data: FormData) => ({ sensitive: data.has("sensitive"), setupOnly: data.has("setupOnly") });

function warn({ warnings }: { warnings: string[] }): void {
  if (warnings.length > 0) toast.warning(warnings.join(" "), { duration: 15_000 });
}

function Marks({ variable }: { variable?: Variable }) {
  return (
    <div>
      <Checkbox
        label="Sensitive: masked everywhere, and refused in pushes"
        name="sensitive"
        defaultChecked={variable?.sensitive ?? true}
      />
      <Checkbox
        label="For setup scripts only, and not the agent’s shell"
        name="setupOnly"
        defaultChecked={variable?.setupOnly}
      />
    </div>
  );
}

function SetVariable({ place, variable, trigger }: { place: Place; variable?: Variable; trigger: ReactElement }) {
  const { variables } = useAnswer("variables.list", { projectId: place.projectId });
  function save({ name = variable?.name ?? "", value = "" }: Fields, data: FormData, seen: Variable[]) {
    const { updatedAt = null } = seen.find((other) => other.scope === place.scope && other.name === name.trim()) ?? {};
    return act("variables.set", { ...place, name, value, ...readMarks(data), base: { updatedAt } }).then(warn);
  }
  return (
    <EditDialog
      trigger={trigger}
      title={variable ? `Set ${variable.name}` : `Add a ${place.scope} variable`}
      description="The value is stored encrypted, and is never shown again."
      latest={variables}
      onSubmit={save}
    >
      {() => (
        <>
          {!variable && <Field label="Name" name="name" placeholder="STRIPE_TEST_KEY" required />}
          <TextArea label="Value" name="value" isCode autoComplete="off" required={variable !== undefined} />
          <Marks variable={variable} />
        </>
      )}
    </EditDialog>
  );
}

function Variables(place: Place) {
  const { variables } = useAnswer("variables.list", { projectId: place.projectId });
  const buttons = (
    <div className="flex gap-2">
      <FormDialog
        trigger={<Button icon={FileUp}>Import .env</Button>}
        title={`Import ${place.scope} variables`}
        submit="Import"
        onSubmit={async ({ content = "" }, data) => {
          const imported = await act("variables.import", { ...place, content, ...readMarks(data) });
          toast.success(`Imported ${counted(imported.names.length, "variable")}`);
          warn(imported);
        }}
      >
        <TextArea label="The content of a .env file" name="content" className="min-h-40" isCode required />
        <Marks />
      </FormDialog>
      <SetVariable place={place} trigger={<Button icon={Plus}>Add</Button>} />
    </div>
  );
  return (
    <Section {...SCOPES[place.scope]} action={buttons}>
      <Rows empty="No variables.">
        {variables
          .filter(({ scope }) => scope === place.scope)
          .map((variable) => {
            const { name, isEmpty, sensitive, setupOnly, updatedAt } = variable;
            const title = (
              <>
                <code className="font-mono text-xs">{name}</code>
                {isEmpty && <Badge tone="warn">Needs a value</Badge>}
                {!sensitive && <Badge>Not masked</Badge>}
                {setupOnly && <Badge>Setup only</Badge>}
              </>
            );
            return (
              <Row key={name} title={title}>
                <When at={updatedAt} className="text-xs" />
                <SetVariable {...{ place, variable }} trigger={<Button>{isEmpty ? "Fill in" : "Replace"}</Button>} />
                <RemoveButton name={name} onRemove={() => act("variables.delete", { ...place, name })} />
              </Row>
            );
          })}
      </Rows>
    </Section>
  );
}

export function VariablesPage({ project }: { project: Project }) {
  return (
    <Page
      within={project.name}
      title="Variables"
      description="Environment variables for setup scripts and the agent’s shell."
    >
      <Variables projectId={project.id} scope="shared" />
      <Variables projectId={project.id} scope="personal" />
    </Page>
  );
}
