import { Plus } from "lucide-react";
import { act, useAnswer, useIsAdmin } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Form, TextArea } from "../ui/form.tsx";
import { When } from "../ui/marks.tsx";
import { Guarded, Page, Row, Rows, Section } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { type Scope, Tabs, YOU_AND_ORG } from "../ui/tabs.tsx";

const INSTRUCTIONS = "AGENTS.md";
const NEW_SKILL = "---\nname: \ndescription: \n---\n\n";

function ContentField({ label, content }: { label: string; content?: string }) {
  return <TextArea label={label} name="content" defaultValue={content} className="min-h-44" isCode />;
}

function StoredContentField({ scope, path }: { scope: Scope; path: string }) {
  const { content } = useAnswer("drive.read", { scope, path });
  return <ContentField key={content} label={path} content={content} />;
}

function Drive({ scope }: { scope: Scope }) {
  const isReadOnly = !useIsAdmin() && scope === "org";
  const { files } = useAnswer("drive.list", { scope });
  const save = (path: string, content = "") => act("drive.save", { scope, path, content });
  const addSkill = (
    <FormDialog
      trigger={<Button icon={Plus}>Add a skill</Button>}
      title="Add a skill"
      submit="Add"
      onSubmit={({ name, file, content }) => save(`skills/${name}/${file}`, content)}
    >
      <Field label="Skill" name="name" placeholder="release-notes" required />
      <Field label="File" name="file" defaultValue="SKILL.md" required />
      <ContentField label="Content" content={NEW_SKILL} />
    </FormDialog>
  );
  return (
    <>
      <Section
        title="Instructions"
        description={`Given to every thread${scope === "user" ? " of yours" : ""}, beside the repositories’ own.`}
      >
        <Form done="Instructions saved" isReadOnly={isReadOnly} onSubmit={({ content }) => save(INSTRUCTIONS, content)}>
          {files.some(({ path }) => path === INSTRUCTIONS) ? (
            <StoredContentField scope={scope} path={INSTRUCTIONS} />
          ) : (
            <ContentField label={INSTRUCTIONS} />
          )}
        </Form>
      </Section>
      <Section
        title="Skills"
        description="The agent sees each description, and reads a skill when it needs it."
        action={!isReadOnly && addSkill}
      >
        <Rows empty="No skills.">
          {files
            .filter(({ path }) => path !== INSTRUCTIONS)
            .map(({ path, savedAt }) => (
              <Row
                key={path}
                title={path.replace("skills/", "")}
                detail={
                  <>
                    Saved <When at={savedAt} />
                  </>
                }
              >
                <FormDialog
                  trigger={<Button>{isReadOnly ? "View" : "Edit"}</Button>}
                  title="Skill"
                  isReadOnly={isReadOnly}
                  onSubmit={({ content }) => save(path, content)}
                >
                  <Guarded>
                    <StoredContentField scope={scope} path={path} />
                  </Guarded>
                </FormDialog>
                {!isReadOnly && <RemoveButton name={path} onRemove={() => act("drive.delete", { scope, path })} />}
              </Row>
            ))}
        </Rows>
      </Section>
    </>
  );
}

export function InstructionsPage() {
  return (
    <Page title="Instructions and skills">
      <Tabs labels={YOU_AND_ORG}>{(scope) => <Drive scope={scope} />}</Tabs>
    </Page>
  );
}
