import { Plus } from "lucide-react";
import {
  DEFAULT_MAX_AGE_DAYS,
  DEFAULT_REACTIONS,
  NEWS_LABELS,
  REACTION_LABELS,
  type Reaction,
} from "../../../core/settings/reactions.ts";
import type { Input } from "../api/client.ts";
import { act, useAnswer, useIsAdmin } from "../api/queries.ts";
import { attempt, Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Select, SelectField } from "../ui/fields.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import { type Scope, Tabs, YOU_AND_ORG } from "../ui/tabs.tsx";

const KINDS = [
  ["humanFeedback", "Reviews and comments on a thread’s pull request."],
  ["ci", "A check fails, or all have passed."],
  ["conflicts", "The base branch has moved, and no longer merges."],
] as const;
const REVIEW_MODES = { off: "When asked", once: "When opened", every_push: "On every push" };

interface ChoiceProps {
  label: string;
  detail?: string;
  value?: Reaction;
  /** What it means to choose nothing. */
  unset: string;
  onChange(value: Reaction | null): unknown;
}

function Choice({ label, detail, value, unset, onChange }: ChoiceProps) {
  return (
    <Row title={label} detail={detail}>
      <Select
        aria-label={label}
        value={value ?? ""}
        className="w-48"
        options={[["", unset], ...Object.entries(REACTION_LABELS)]}
        onChange={({ target }) => attempt(() => onChange((target.value as Reaction) || null))}
      />
    </Row>
  );
}

function Reviews() {
  return (
    <Section title="Reviews" description="When the agent reviews a repository’s pull requests.">
      <Rows empty="No project has a repository on GitHub.">
        {useAnswer("reviews.list", {}).repositories.map(({ repository, mode }) => (
          <Row key={repository} title={repository}>
            <Select
              aria-label={`Review ${repository}`}
              value={mode}
              className="w-48"
              options={Object.entries(REVIEW_MODES)}
              onChange={({ target }) =>
                attempt(() => act("reviews.configure", { repository, mode: target.value as typeof mode }))
              }
            />
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

function Reactions({ scope }: { scope: Scope }) {
  const settings = useAnswer("settings.inspect", {});
  const isReadOnly = !useIsAdmin() && scope === "org";
  const { reactions, conflictMaxAgeDays } = settings[scope];
  const inherited = scope === "user" ? settings.org : undefined;
  const configure = (changes: Omit<Input<"settings.configure">, "scope">) =>
    act("settings.configure", { scope, ...changes });
  const setBot = (login: string, reaction: Reaction | null) =>
    configure({ reactions: { bots: { [login]: reaction } } });
  const unset = (fromOrg: Reaction | undefined, otherwise: string) =>
    fromOrg ? `Org: ${REACTION_LABELS[fromOrg]}` : otherwise;
  const addBot = (
    <FormDialog
      trigger={<Button icon={Plus}>Add a bot</Button>}
      title="Add a bot"
      submit="Add"
      onSubmit={({ login = "", reaction }) => setBot(login.trim(), reaction as Reaction)}
    >
      <Field label="GitHub login" name="login" placeholder="lintbot" required />
      <SelectField label="Its feedback" name="reaction" options={Object.entries(REACTION_LABELS)} />
    </FormDialog>
  );
  return (
    <fieldset disabled={isReadOnly} className="min-w-0 space-y-8">
      <Rows>
        {KINDS.map(([kind, detail]) => (
          <Choice
            key={kind}
            label={NEWS_LABELS[kind]}
            detail={detail}
            value={reactions[kind]}
            unset={unset(inherited?.reactions[kind], `Default: ${REACTION_LABELS[DEFAULT_REACTIONS[kind]]}`)}
            onChange={(value) => configure({ reactions: { [kind]: value } })}
          />
        ))}
        <Row
          title="Conflict window"
          detail="A thread that no person has written to for this many days is not woken by a conflict."
        >
          <input
            key={conflictMaxAgeDays}
            type="number"
            min={0}
            aria-label="Conflict window in days"
            defaultValue={conflictMaxAgeDays}
            placeholder={`${inherited?.conflictMaxAgeDays ?? DEFAULT_MAX_AGE_DAYS} days`}
            className="control w-48"
            onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
            onBlur={({ target: { value } }) =>
              value !== String(conflictMaxAgeDays ?? "") &&
              attempt(() => configure({ conflictMaxAgeDays: value ? Number(value) : null }))
            }
          />
        </Row>
      </Rows>
      <Section title="Bots" description="A bot that is not listed is ignored." action={addBot}>
        <Rows empty="No bots.">
          {Object.keys({ ...inherited?.reactions.bots, ...reactions.bots }).map((login) => (
            <Choice
              key={login}
              label={login}
              value={reactions.bots[login]}
              unset={unset(inherited?.reactions.bots[login], "Remove")}
              onChange={(value) => setBot(login, value)}
            />
          ))}
        </Rows>
      </Section>
      {scope === "org" && <Reviews />}
    </fieldset>
  );
}

export function ReactionsPage() {
  return (
    <Page
      title="Reactions"
      description="What news of a pull request does to its thread. Your own choice comes before the organization’s."
    >
      <Tabs labels={YOU_AND_ORG}>{(scope) => <Reactions scope={scope} />}</Tabs>
    </Page>
  );
}
