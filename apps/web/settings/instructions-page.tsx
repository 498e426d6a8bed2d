import { useSuspenseQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { call, HubError } from "../api/client.ts";
import { act, useIsAdmin } from "../api/queries.ts";
import { readDraft, useDraft } from "../shell/drafts.ts";
import { Button } from "../ui/button.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Overtaken } from "../ui/page-form.tsx";
import { type Scope, Tabs, YOU_AND_ORG } from "../ui/tabs.tsx";
import { Skills } from "./skills.tsx";

const path = "AGENTS.md";

interface Draft {
  text: string;
  /** What was saved when the editing began. */
  base: string;
}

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
  const place = `instructions.${scope}`;
  const [draft, setDraft] = useDraft<Draft>(place);
  const { text: content, base } = (!isReadOnly && draft) || { text: saved, base: saved };
  // Kept, it would hide whatever is saved later.
  useEffect(() => {
    if (draft?.text === saved) setDraft(undefined);
  }, [draft, saved, setDraft]);
  async function save() {
    await act("drive.save", { scope, path, content, base: { content: base } });
    const { text = content } = readDraft<Draft>(place) ?? {};
    setDraft(text === content ? undefined : { text, base: content });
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
        beside={content !== saved && <Button onClick={() => setDraft(undefined)}>Discard changes</Button>}
      >
        <TextArea
          label={path}
          value={content}
          onChange={({ target }) => setDraft({ text: target.value, base })}
          className="min-h-44"
          isCode
        />
        {base !== saved && (
          <Overtaken>A change was saved while you were editing. Copy yours, and discard it to see the other.</Overtaken>
        )}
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
