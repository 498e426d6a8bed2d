import { Tabs as Base } from "radix-ui";
import { type ReactNode, startTransition, useState } from "react";
import { Fallible } from "./placeholders.tsx";

/** Tabs whose panels are the same thing for different subjects. */
export function Tabs<Name extends string>({
  labels,
  children,
}: {
  labels: Record<Name, string>;
  children(name: Name): ReactNode;
}) {
  const names = Object.keys(labels) as Name[];
  const [chosen, choose] = useState(names[0] as Name);
  return (
    <Base.Root value={chosen} onValueChange={(name) => startTransition(() => choose(name as Name))}>
      <Base.List className="mb-5 flex gap-1 border-b pb-2">
        {names.map((name) => (
          <Base.Trigger key={name} value={name} className="tab">
            {labels[name]}
          </Base.Trigger>
        ))}
      </Base.List>
      <Base.Content key={chosen} value={chosen} className="space-y-8 outline-none">
        <Fallible>{children(chosen)}</Fallible>
      </Base.Content>
    </Base.Root>
  );
}

export const YOU_AND_ORG = { user: "You", org: "Org" };
export type Scope = keyof typeof YOU_AND_ORG;
