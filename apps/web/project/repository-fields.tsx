import { Plus, X } from "lucide-react";
import type { Project } from "../api/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Field, SideBySide } from "../ui/fields.tsx";
import { readRows, useRowList } from "../ui/use-row-list.ts";

export function RepositoryFields({ repositories }: Pick<Project, "repositories">) {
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

export const readRepositories = (data: FormData) =>
  readRows(data, "repository", ["name", "baseBranch", "url"]).map(({ name, baseBranch, url }) => ({
    name,
    baseBranch: baseBranch || undefined,
    url: url || undefined,
  }));
