import { useState } from "react";
import { usePages, useProjects } from "../api/queries.ts";
import { useUsers } from "../api/users.ts";
import { Avatar, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { PagedRows, Row } from "../ui/rows.tsx";

function plain(value: unknown): string {
  if (Array.isArray(value)) return value.map(plain).join(", ");
  return value && typeof value === "object"
    ? Object.entries(value)
        .map(([name, inner]) => `${name} ${plain(inner)}`)
        .join(", ")
    : String(value);
}

function Records({ action }: { action: string }) {
  const pages = usePages("audit.list", { action });
  const names = new Map<unknown, string>([...useProjects(), ...useUsers()].map(({ id, name }) => [id, name]));
  const describe = ([field, value]: [string, unknown]) =>
    `${field.replace(/Id$/, "")}: ${names.get(value) ?? plain(value)}`;
  return (
    <PagedRows pages={pages} empty="Nothing has been recorded.">
      {({ records }) =>
        records.map(({ id, actorName, action, details, at }) => (
          <Row
            key={id}
            lead={<Avatar name={actorName} />}
            title={
              <>
                {actorName} <code className="font-mono text-xs font-normal">{action}</code>
              </>
            }
            detail={Object.entries(details).map(describe).join(" · ")}
          >
            <When at={at} className="text-xs" />
          </Row>
        ))
      }
    </PagedRows>
  );
}

export function AuditPage() {
  const [action, setAction] = useState("");
  const filter = (
    <input
      type="search"
      aria-label="Filter by action"
      placeholder="Action, such as variables"
      maxLength={100}
      className="control w-52"
      onChange={({ target }) => setAction(target.value)}
    />
  );
  return (
    <Page title="Audit log" description="Who signed in, changed a setting or a secret, or merged." action={filter}>
      <Records action={action} />
    </Page>
  );
}
