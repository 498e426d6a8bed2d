import { usePrefetchQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Plus, Trash2 } from "lucide-react";
import type { Input } from "../api/client.ts";
import { act, useAnswer, useIsAdmin, useProjects } from "../api/queries.ts";
import { usersQuery, useUsers } from "../api/users.ts";
import { dollars } from "../text/format.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, SelectField } from "../ui/fields.tsx";
import { Badge } from "../ui/marks.tsx";
import { Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";

const COLOURS = { fine: "bg-brand", warning: "bg-warn", reached: "bg-bad" };

export function Meter({ share, state = "fine" }: { share: number; state?: keyof typeof COLOURS }) {
  return (
    <div aria-hidden className="h-1.5 min-w-24 overflow-hidden rounded-full bg-active">
      <div className={clsx("h-full rounded-full", COLOURS[state])} style={{ width: `${Math.min(share, 1) * 100}%` }} />
    </div>
  );
}

export function SpendingCaps() {
  const isAdmin = useIsAdmin();
  usePrefetchQuery(usersQuery);
  const { caps } = useAnswer("caps.list", {});
  const subjects = new Map<string, { name: string } & Omit<Input<"caps.set">, "dollars">>([
    ["org", { name: "The whole organization", scope: "org" }],
    ...useProjects().map(
      ({ id, name }) => [id, { name: `Project: ${name}`, scope: "project", projectId: id }] as const,
    ),
    ...useUsers().map(({ id, name }) => [id, { name: `Person: ${name}`, scope: "user", userId: id }] as const),
  ]);
  function setCap(subject: string, amount: number | null) {
    const { scope = "org", projectId, userId } = subjects.get(subject) ?? {};
    return act("caps.set", { scope, projectId, userId, dollars: amount });
  }
  const add = (
    <FormDialog
      trigger={<Button icon={Plus}>Set a cap</Button>}
      title="Set a monthly cap"
      onSubmit={({ subject = "org", amount }) => setCap(subject, Number(amount))}
    >
      <SelectField label="For" name="subject" options={[...subjects].map(([id, { name }]) => [id, name])} />
      <Field label="Dollars a month" name="amount" type="number" min={0} step="0.01" required />
    </FormDialog>
  );
  return (
    <Section
      title="Monthly caps"
      description="A cap warns at 80%. When it is reached, its threads pause."
      action={isAdmin && add}
    >
      <Rows empty="No caps.">
        {caps.map(({ subject, spent, state, dollars: limit }) => (
          <Row
            key={subject}
            title={subjects.get(subject)?.name}
            detail={`${dollars(spent)} of ${dollars(limit)} this month`}
          >
            {state !== "fine" && (
              <Badge tone={state === "reached" ? "bad" : "warn"}>
                {state === "reached" ? "Reached" : "Nearly reached"}
              </Badge>
            )}
            <Meter share={limit ? spent / limit : 1} state={state} />
            {isAdmin && <IconButton label="Remove the cap" icon={Trash2} action={() => setCap(subject, null)} />}
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
