import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { act, type Project, useIsAdmin, useProjects } from "../api/queries.ts";
import { useUsers } from "../settings/members-page.tsx";
import { projectPath } from "../shell/places.ts";
import { wordsIn } from "../text/format.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Checkbox, Field, type Fields, Form, SideBySide } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { readRows, useRowList } from "../ui/use-row-list.ts";

function RepositoryFields({ repositories }: Pick<Project, "repositories">) {
  const { rows, add, remove } = useRowList(repositories);
  return (
    <div className="space-y-3">
      {rows.map(({ key, value }) => (
        <div key={key} className="flex items-start gap-1 rounded-lg border p-3 pr-1.5">
          <div className="min-w-0 flex-1">
            <SideBySide>
              <Field
                label="Repository"
                name="repository name"
                defaultValue={value.name}
                placeholder="owner/repo"
                required
              />
              <Field
                label="Base branch"
                name="repository baseBranch"
                defaultValue={value.baseBranch}
                placeholder="Its default"
              />
              <Field label="Git URL" name="repository url" defaultValue={value.url} placeholder="If not on GitHub" />
            </SideBySide>
          </div>
          <IconButton label="Remove this repository" icon={X} onClick={() => remove(key)} className="mt-6.5" />
        </div>
      ))}
      <Button icon={Plus} onClick={() => add({ name: "" })}>
        Add a repository
      </Button>
    </div>
  );
}

const readRepositories = (data: FormData) =>
  readRows(data, "repository", ["name", "baseBranch", "url"]).map(({ name, baseBranch, url }) => ({
    name,
    baseBranch: baseBranch || undefined,
    url: url || undefined,
  }));

export function NewProjectForm({ onCreated }: { onCreated?(key: string): void }) {
  const isDefault = useProjects().length === 0;
  async function create({ key = "", name }: Fields, data: FormData) {
    const created = await act("projects.create", { key, name, isDefault, repositories: readRepositories(data) });
    onCreated?.(created.key);
  }
  return (
    <Form submit="Create project" onSubmit={create}>
      <SideBySide>
        <Field label="Name" name="name" placeholder="Web shop" required />
        <Field label="Key" name="key" placeholder="WEB" hint="Threads are numbered WEB-1, WEB-2 and so on." required />
      </SideBySide>
      <RepositoryFields repositories={[{ name: "" }]} />
    </Form>
  );
}

export function NewProjectPage() {
  const [, navigate] = useLocation();
  return (
    <Page title="New project" description="A project is the repositories that a thread’s machine checks out.">
      <NewProjectForm onCreated={(key) => navigate(projectPath(key, "environment"))} />
    </Page>
  );
}

function MemberFields({ members }: Pick<Project, "members">) {
  const users = useUsers();
  const [isOpen, setOpen] = useState(members === null);
  return (
    <div className="space-y-2">
      <Checkbox
        label="Open to every member of the hub"
        name="isOpen"
        checked={isOpen}
        onChange={({ target }) => setOpen(target.checked)}
      />
      {!isOpen && (
        <div className="max-h-64 overflow-y-auto rounded-lg border px-3 py-2">
          {users.map(({ id, name }) => (
            <Checkbox key={id} label={name} name="member" value={id} defaultChecked={members?.includes(id)} />
          ))}
        </div>
      )}
    </div>
  );
}

export function GeneralPage({ project }: { project: Project }) {
  const isAdmin = useIsAdmin();
  const save = (fields: Fields, data: FormData) =>
    act("projects.configure", {
      projectId: project.id,
      name: fields.name,
      repositories: readRepositories(data),
      slackChannels: wordsIn(fields.slackChannels),
      linearTeams: wordsIn(fields.linearTeams),
      isDefault: data.has("isDefault"),
      members: data.has("isOpen") ? null : data.getAll("member").map(String),
    });
  return (
    <Page within={project.name} title="General" description={!isAdmin && "Only an admin can change these."}>
      <Form onSubmit={save} done="Project saved" isReadOnly={!isAdmin}>
        <div className="space-y-8">
          <SideBySide>
            <Field label="Name" name="name" defaultValue={project.name} required />
            <Field label="Key" value={project.key} disabled />
          </SideBySide>
          <Section title="Repositories">
            <RepositoryFields repositories={project.repositories} />
          </Section>
          <Section title="Where its work comes from">
            <SideBySide>
              <Field
                label="Slack channels"
                name="slackChannels"
                defaultValue={project.slackChannels.join(", ")}
                hint="Ids, such as C0123ABCD."
              />
              <Field
                label="Linear teams"
                name="linearTeams"
                defaultValue={project.linearTeams.join(", ")}
                hint="Keys, such as ENG."
              />
            </SideBySide>
            <Checkbox
              label="Takes the messages that name no project"
              name="isDefault"
              defaultChecked={project.isDefault}
            />
          </Section>
          <Section title="Members">
            <MemberFields members={project.members} />
          </Section>
        </div>
      </Form>
    </Page>
  );
}
