import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { act, operationQuery, useAnswer } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { DialogForm, FormDialog, Modal } from "../ui/dialog.tsx";
import { Field, TextArea } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { When } from "../ui/marks.tsx";
import { Section } from "../ui/page.tsx";
import { Fallible, Loading } from "../ui/placeholders.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import type { Scope } from "../ui/tabs.tsx";

const FOLDER = "skills/";
const NEW_SKILL = "---\nname: \ndescription: \n---\n\n";

interface Drive {
  scope: Scope;
  isReadOnly: boolean;
}

function ContentField({ label, content }: { label: string; content: string }) {
  return <TextArea label={label} name="content" defaultValue={content} className="min-h-44" isCode />;
}

/** There is no form until the file has been read, since saving an empty one would erase it. */
function SkillForm({ scope, isReadOnly, path, close }: Drive & { path: string; close(): void }) {
  // Read once for each opening: a later answer would replace what is being typed.
  const { data: stored } = useQuery({
    ...operationQuery("drive.read", { scope, path }),
    staleTime: "static",
    gcTime: 0,
    throwOnError: true,
  });
  if (!stored) return <Loading />;
  return (
    <DialogForm
      {...{ isReadOnly, close }}
      onSubmit={({ content = "" }) => act("drive.save", { scope, path, content, base: stored })}
    >
      <ContentField label={path} content={stored.content} />
    </DialogForm>
  );
}

export function Skills({ scope, isReadOnly }: Drive) {
  const files = useAnswer("drive.list", { scope }).files.filter(({ path }) => path.startsWith(FOLDER));
  function create({ name = "", file = "", content = "" }: Fields) {
    const path = `${FOLDER}${name.trim()}/${file.trim()}`;
    if (files.some((other) => other.path === path)) throw new Error(`There is a ${path} already. Edit that one.`);
    return act("drive.save", { scope, path, content, base: { content: "" } });
  }
  const add = (
    <FormDialog trigger={<Button icon={Plus}>Add a skill</Button>} title="Add a skill" submit="Add" onSubmit={create}>
      <Field label="Skill" name="name" placeholder="release-notes" required />
      <Field label="File" name="file" defaultValue="SKILL.md" required />
      <ContentField label="Content" content={NEW_SKILL} />
    </FormDialog>
  );
  return (
    <Section
      title="Skills"
      description="The agent sees each description, and reads a skill when it needs it."
      action={!isReadOnly && add}
    >
      <Rows empty="No skills.">
        {files.map(({ path, savedAt }) => (
          <Row
            key={path}
            title={path.slice(FOLDER.length)}
            detail={
              <>
                Saved <When at={savedAt} />
              </>
            }
          >
            <Modal trigger={<Button>{isReadOnly ? "View" : "Edit"}</Button>} title="Skill">
              {(close) => (
                <Fallible>
                  <SkillForm {...{ scope, isReadOnly, path, close }} />
                </Fallible>
              )}
            </Modal>
            {!isReadOnly && <RemoveButton name={path} onRemove={() => act("drive.delete", { scope, path })} />}
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
