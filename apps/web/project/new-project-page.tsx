import { useLocation } from "wouter";
import { act, useProjects } from "../api/queries.ts";
import { projectPath } from "../shell/places.ts";
import { Field, SideBySide } from "../ui/fields.tsx";
import { type Fields, Form } from "../ui/form.tsx";
import { Page } from "../ui/page.tsx";
import { RepositoryFields, readRepositories } from "./repository-fields.tsx";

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
