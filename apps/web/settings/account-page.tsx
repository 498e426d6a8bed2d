import { Plus } from "lucide-react";
import { useState } from "react";
import { act, useAnswer, useMe } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { ShownOnce } from "../ui/copying.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Avatar, Badge, When } from "../ui/marks.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";
import { EditUser } from "./members-page.tsx";

function LinkedAccounts() {
  const { accounts } = useAnswer("accounts.list", {});
  return (
    <Section
      title="Linked accounts"
      description="What you write from these counts as yours. To add one, send the agent !link there."
    >
      <Rows empty="No linked accounts.">
        {accounts.map(({ platform, externalId }) => (
          <Row key={`${platform} ${externalId}`} title={labelOf(platform)} detail={externalId}>
            <FormDialog
              trigger={<Button>Unlink</Button>}
              title={`Unlink this ${labelOf(platform)} account?`}
              description="It will no longer act as you, or sign you in."
              submit="Unlink"
              onSubmit={() => act("accounts.unlink", { platform, externalId })}
            />
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

function Tokens() {
  const { tokens } = useAnswer("tokens.list", {});
  const [fresh, setFresh] = useState<string>();
  const create = (
    <FormDialog
      trigger={<Button icon={Plus}>New token</Button>}
      title="New API token"
      description="It can do all that you can."
      submit="Create"
      onSubmit={async ({ name = "" }) => setFresh((await act("tokens.create", { name })).token)}
    >
      <Field label="Name" name="name" placeholder="Laptop" required />
    </FormDialog>
  );
  const description = (
    <>
      For the command line, the{" "}
      <a href="/reference" className="link">
        API
      </a>
      , and MCP clients at {location.origin}/mcp.
    </>
  );
  return (
    <Section title="API tokens" description={description} action={create}>
      <Rows empty="No tokens.">
        {tokens.map(({ id, name, createdAt }) => (
          <Row
            key={id}
            title={name}
            detail={
              <>
                Created <When at={createdAt} />
              </>
            }
          >
            <FormDialog
              trigger={<Button look="danger">Revoke</Button>}
              title={`Revoke ${name}?`}
              description="Whatever uses it stops working at once."
              submit="Revoke"
              onSubmit={() => act("tokens.revoke", { tokenId: id })}
            />
          </Row>
        ))}
      </Rows>
      {fresh && (
        <ShownOnce
          title="Your new token"
          description="Copy it now. The hub keeps only its hash."
          onClose={() => setFresh(undefined)}
          label="Token"
          text={fresh}
        />
      )}
    </Section>
  );
}

export function AccountPage() {
  const me = useMe();
  return (
    <Page title="Account">
      <Rows>
        <Row
          lead={<Avatar name={me.name} />}
          title={
            <>
              {me.name} <Badge>{labelOf(me.role)}</Badge>
            </>
          }
          detail={me.email}
        >
          {me.role === "admin" && <EditUser user={me} />}
        </Row>
      </Rows>
      <LinkedAccounts />
      <Tokens />
    </Page>
  );
}
