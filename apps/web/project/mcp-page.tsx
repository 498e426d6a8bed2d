import { Plus } from "lucide-react";
import { useState } from "react";
import { act, type Project, useAnswer, useIsAdmin } from "../api/queries.ts";
import { counted } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, SelectField, SideBySide, TextArea } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Badge } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Row, Rows } from "../ui/rows.tsx";

function readPairs(text = ""): Record<string, string> {
  const pairs = text.split("\n").flatMap((line, index) => {
    if (!line.trim()) return [];
    const [, name, value] = /^\s*([\w-]+)\s*[:=](.*)$/s.exec(line) ?? [];
    if (!name) throw new Error(`Line ${index + 1} is not a name and a value.`);
    return [[name, value?.trim()]];
  });
  return Object.fromEntries(pairs);
}

function ServerFields() {
  const [isRemote, setRemote] = useState(true);
  const kinds = [
    ["remote", "A URL that the hub calls"],
    ["local", "A command in each machine"],
  ] as const;
  return (
    <>
      <SideBySide>
        <Field label="Name" name="name" placeholder="sentry" hint="One that exists is replaced." required />
        <SelectField
          label="Reached by"
          options={kinds}
          onChange={({ target }) => setRemote(target.value === "remote")}
        />
      </SideBySide>
      {isRemote ? (
        <Field key="url" label="URL" name="url" type="url" required />
      ) : (
        <Field key="command" label="Command" name="command" required />
      )}
      <TextArea
        label={isRemote ? "Headers" : "Variables"}
        name={isRemote ? "headers" : "env"}
        placeholder={isRemote ? "Authorization: Bearer …" : "API_KEY=…"}
        hint="One to a line. They are stored encrypted."
        isCode
      />
    </>
  );
}

function Servers({ projectId }: { projectId: string }) {
  const isAdmin = useIsAdmin();
  return (
    <Rows empty="No MCP servers.">
      {useAnswer("mcp.list", { projectId }).servers.map(({ name, url, command, secretNames, tools }) => (
        <Row
          key={name}
          title={
            <>
              {name} <Badge>{tools ? counted(tools.length, "tool") : "Not used yet"}</Badge>
            </>
          }
          detail={[url ?? command, ...secretNames].join(" · ")}
        >
          {isAdmin && <RemoveButton name={name} onRemove={() => act("mcp.remove", { projectId, name })} />}
        </Row>
      ))}
    </Rows>
  );
}

export function McpPage({ project }: { project: Project }) {
  const save = ({ name = "", url, command, headers, env }: Fields) =>
    act("mcp.save", { projectId: project.id, name, url, command, headers: readPairs(headers), env: readPairs(env) });
  const add = (
    <FormDialog
      trigger={
        <Button look="primary" icon={Plus}>
          Add a server
        </Button>
      }
      title="Add an MCP server"
      submit="Add"
      onSubmit={save}
    >
      <ServerFields />
    </FormDialog>
  );
  return (
    <Page
      within={project.name}
      title="MCP servers"
      description="More tools for the project’s agents."
      action={useIsAdmin() && add}
    >
      <Servers projectId={project.id} />
    </Page>
  );
}
