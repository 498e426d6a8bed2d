import { useState } from "react";
import { editOf } from "../api/edit-of.ts";
import { act, type Project, useIsAdmin } from "../api/queries.ts";
import { useUsers } from "../api/users.ts";
import { wordsIn } from "../text/format.ts";
import { Checkbox, Field, SideBySide } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { PageForm } from "../ui/page-form.tsx";
import { RepositoryFields, readRepositories } from "./repository-fields.tsx";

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

function ProjectFields({ project }: { project: Omit<Project, "toolCache"> }) {
  return (
    <>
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
        <Checkbox label="Takes the messages that name no project" name="isDefault" defaultChecked={project.isDefault} />
      </Section>
      <Section title="Members">
        <MemberFields members={project.members} />
      </Section>
    </>
  );
}

export function GeneralPage({ project }: { project: Project }) {
  const isAdmin = useIsAdmin();
  // Threads change the caches all the time.
  const { toolCache: _, ...latest } = project;
  function save(fields: Fields, data: FormData, base: typeof latest) {
    const ticked = new Set(data.getAll("member").map(String));
    // In the order that they had, so that the same people are no change.
    const members = [...new Set(base.members).union(ticked)].filter((id) => ticked.has(id));
    const edit = editOf(base, {
      name: fields.name,
      repositories: readRepositories(data),
      slackChannels: wordsIn(fields.slackChannels),
      linearTeams: wordsIn(fields.linearTeams),
      isDefault: data.has("isDefault"),
      members: data.has("isOpen") ? null : members,
    });
    return act("projects.configure", { projectId: project.id, ...edit });
  }
  return (
    <Page within={project.name} title="General" description={!isAdmin && "Only an admin can change these."}>
      <PageForm
        latest={latest}
        onSubmit={save}
        done="Project saved"
        isReadOnly={!isAdmin}
        overtaken="A change was saved while you were editing. Yours can be saved beside it, unless both change the same field."
      >
        {(base) => <ProjectFields project={base} />}
      </PageForm>
    </Page>
  );
}
