import { useSuspenseQuery } from "@tanstack/react-query";
import { call, HubError } from "../api/client.ts";
import { act, useIsAdmin } from "../api/queries.ts";
import { useDraft } from "../shell/drafts.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { type Scope, Tabs, YOU_AND_ORG } from "../ui/tabs.tsx";
import { Skills } from "./skills.tsx";

const path = "AGENTS.md";

async function readInstructions(scope: Scope): Promise<string> {
  try {
    return (await call("drive.read", { scope, path })).content;
  } catch (error) {
    if (error instanceof HubError && error.status === 404) return "";
    throw error;
  }
}

function Instructions({ scope, isReadOnly }: { scope: Scope; isReadOnly: boolean }) {
  const saved = useSuspenseQuery({ queryKey: [path, scope], queryFn: () => readInstructions(scope) }).data;
  const [draft, setDraft, { removeItem: discard }] = useDraft(`instructions.${scope}`);
  const content = isReadOnly ? saved : (draft ?? saved);
  async function save() {
    await act("drive.save", { scope, path, content });
    setDraft((typed) => (typed === content ? undefined : typed));
  }
  return (
    <Section
      title="Instructions"
      description={`Given to every thread${scope === "user" ? " of yours" : ""}, beside the repositories’ own.`}
    >
      <Form
        done="Instructions saved"
        isReadOnly={isReadOnly}
        onSubmit={save}
        beside={content !== saved && <Button onClick={discard}>Discard changes</Button>}
      >
        <TextArea
          label={path}
          value={content}
          onChange={({ target }) => setDraft(target.value)}
          className="min-h-44"
          isCode
        />
      </Form>
    </Section>
  );
}

function Drive({ scope }: { scope: Scope }) {
  const isReadOnly = !useIsAdmin() && scope === "org";
  return (
    <>
      <Instructions {...{ scope, isReadOnly }} />
      <Skills {...{ scope, isReadOnly }} />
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
