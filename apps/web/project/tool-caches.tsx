import { Plus } from "lucide-react";
import { act, type Project } from "../api/queries.ts";
import { bytes } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { When } from "../ui/marks.tsx";
import { Section } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Row, Rows } from "../ui/rows.tsx";

export function ToolCaches({ project: { id: projectId, toolCachePaths, toolCache } }: { project: Project }) {
  const setPaths = (paths: string[]) =>
    act("toolCaches.configure", { projectId, paths, base: { paths: toolCachePaths } });
  const add = (
    <FormDialog
      trigger={<Button icon={Plus}>Add a cache</Button>}
      title="Add a tool cache"
      submit="Add"
      onSubmit={({ path = "" }) => setPaths([...toolCachePaths, path])}
    >
      <Field label="Directory" name="path" placeholder="~/.cache/go-build" required />
    </FormDialog>
  );
  return (
    <Section title="Tool caches" description="Directories under home that carry over between threads." action={add}>
      <Rows empty="No tool caches.">
        {toolCachePaths.map((path) => {
          const copy = toolCache.find((saved) => saved.path === path);
          return (
            <Row
              key={path}
              title={<code className="font-mono text-xs">{path}</code>}
              detail={
                copy ? (
                  <>
                    {bytes(copy.bytes)}, saved <When at={copy.savedAt} />
                  </>
                ) : (
                  "Not saved yet"
                )
              }
            >
              {copy && <Button action={() => act("toolCaches.clear", { projectId, path })}>Clear</Button>}
              <RemoveButton
                name={path}
                consequence="Its saved copy goes too."
                onRemove={() => setPaths(toolCachePaths.filter((other) => other !== path))}
              />
            </Row>
          );
        })}
      </Rows>
    </Section>
  );
}
