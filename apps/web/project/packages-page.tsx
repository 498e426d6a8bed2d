import { Plus, X } from "lucide-react";
import { useEffect, useId, useState } from "react";
import { call, type Input } from "../api/client.ts";
import { act, type Project, useAnswer, useAnswerSoon } from "../api/queries.ts";
import { wordsIn } from "../text/format.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, SideBySide, TextArea } from "../ui/fields.tsx";
import { When } from "../ui/marks.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import { BuildLog, followBuild } from "./build.tsx";
import { ToolCaches } from "./tool-caches.tsx";

const TYPING_PAUSE_MS = 400;

type Lists = Required<Pick<Input<"images.configure">, "packages" | "services">>;
type Edit = (lists: Lists) => Partial<Lists>;

let lastEdit: Promise<unknown> = Promise.resolve();

/** The hub takes whole lists, so each edit waits for the one before and starts from what the hub has then. */
function editImage(projectId: string, edit: Edit): Promise<unknown> {
  const send = async () => {
    const { packages = [], services = [] } = (await call("images.inspect", { projectId })).latestBuild ?? {};
    const base = { packages, services };
    return act("images.configure", { projectId, ...base, ...edit(base), base });
  };
  lastEdit = lastEdit.then(send, send);
  return lastEdit;
}

function Suggestions({ id, names }: { id: string; names: string[] }) {
  return (
    <datalist id={id}>
      {names.map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

function PackageField() {
  const id = useId();
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(setQuery, TYPING_PAUSE_MS, typed);
    return () => clearTimeout(timer);
  }, [typed]);
  const found = useAnswerSoon("packages.search", { query }, /^[\w.-]{2,}$/.test(query));
  return (
    <>
      <Field
        label="Packages"
        name="names"
        list={id}
        onChange={({ target }) => setTyped(target.value)}
        hint="Names such as go, nodejs_24 or python@3.12."
        required
      />
      <Suggestions id={id} names={found?.packages.map(({ name }) => name) ?? []} />
    </>
  );
}

function Image({ projectId }: { projectId: string }) {
  const id = useId();
  const { current, latestBuild, knownServices } = useAnswer("images.inspect", { projectId }, followBuild);
  const { packages = [], services = [] } = latestBuild ?? {};
  const configure = (edit: Edit) => editImage(projectId, edit);
  const addPackage = (
    <FormDialog
      trigger={<Button icon={Plus}>Add packages</Button>}
      title="Add packages"
      submit="Add and build"
      onSubmit={({ names }) => configure((now) => ({ packages: [...now.packages, ...wordsIn(names)] }))}
    >
      <PackageField />
    </FormDialog>
  );
  const addService = (
    <FormDialog
      trigger={<Button icon={Plus}>Add a service</Button>}
      title="Add a service"
      description={`These need only their name: ${knownServices.join(", ")}.`}
      submit="Add and build"
      onSubmit={({ name = "", port, ...rest }) =>
        configure((now) => ({ services: [...now.services, { name, ...rest, port: port ? Number(port) : undefined }] }))
      }
    >
      <SideBySide>
        <Field label="Name" name="name" list={id} required />
        <Field label="Package" name="package" placeholder="Optional" />
        <Field label="Port" name="port" type="number" placeholder="Optional" />
      </SideBySide>
      <Suggestions id={id} names={knownServices} />
      <TextArea
        label="Command"
        name="command"
        hint="For any other service. It stays in the foreground, and gets $PORT and $DATA."
        isCode
      />
    </FormDialog>
  );
  return (
    <>
      <Section title="Packages" description="Languages and tools that every machine has." action={addPackage}>
        <Rows empty="No packages.">
          {packages.map((name) => (
            <Row key={name} title={name} detail={current?.versions[name]}>
              <IconButton
                label={`Remove ${name}`}
                icon={X}
                action={() => configure((now) => ({ packages: now.packages.filter((other) => other !== name) }))}
              />
            </Row>
          ))}
        </Rows>
      </Section>
      <Section
        title="Services"
        description="Databases and the like, which start with each machine."
        action={addService}
      >
        <Rows empty="No services.">
          {services.map(({ name, port, package: from }) => (
            <Row key={name} title={name} detail={[from, `port ${port}`].filter(Boolean).join(" · ")}>
              <IconButton
                label={`Remove ${name}`}
                icon={X}
                action={() => configure((now) => ({ services: now.services.filter((other) => other.name !== name) }))}
              />
            </Row>
          ))}
        </Rows>
      </Section>
      {latestBuild && (
        <Section
          title="Latest image build"
          action={<Button action={() => configure((now) => now)}>Build again</Button>}
        >
          <BuildLog build={latestBuild}>
            {latestBuild.retryAt && (
              <span>
                · tried again <When at={latestBuild.retryAt} />
              </span>
            )}
          </BuildLog>
        </Section>
      )}
    </>
  );
}

export function PackagesPage({ project }: { project: Project }) {
  return (
    <Page within={project.name} title="Packages and caches">
      <Image projectId={project.id} />
      <ToolCaches project={project} />
    </Page>
  );
}
