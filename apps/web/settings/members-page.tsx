import { Ban, Ellipsis, Link2, Plus, Undo2 } from "lucide-react";
import { useState } from "react";
import { call, type Output } from "../api/client.ts";
import { editOf } from "../api/edit-of.ts";
import { act, useIsAdmin, useMe } from "../api/queries.ts";
import { useUsers } from "../api/users.ts";
import { labelOf, moment } from "../text/format.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ShownOnce } from "../ui/copying.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { Field, SelectField } from "../ui/fields.tsx";
import type { Fields } from "../ui/form.tsx";
import { Avatar, Badge } from "../ui/marks.tsx";
import { Menu } from "../ui/menu.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Row, Rows } from "../ui/rows.tsx";

type User = Output<"users.me">;

const named = (...names: string[]) => names.map((name) => [name, labelOf(name)] as const);
const toUser = ({ name = "", email, role }: Fields) => ({ name, email, role: role as User["role"] });

function UserFields({ user }: { user?: User }) {
  return (
    <>
      <Field label="Name" name="name" defaultValue={user?.name} required />
      <Field
        label="Email"
        name="email"
        type="email"
        defaultValue={user?.email ?? ""}
        hint="Commits are credited to it, and accounts with this address are linked."
      />
      <SelectField label="Role" name="role" defaultValue={user?.role} options={named("member", "admin")} />
    </>
  );
}

export function EditUser({ user }: { user: User }) {
  return (
    <EditDialog
      trigger={<Button>Edit</Button>}
      title={`Edit ${user.name}`}
      latest={user}
      onSubmit={(fields, _, base) =>
        act("users.configure", { userId: user.id, ...editOf(base, { ...toUser(fields), email: fields.email ?? null }) })
      }
    >
      {(base) => <UserFields user={base} />}
    </EditDialog>
  );
}

function AllowedAccounts() {
  const allowed = useUsers().flatMap(({ name, accounts }) =>
    accounts.filter((account) => account.allowed).map((account) => ({ ...account, name })),
  );
  const allow = (
    <FormDialog
      trigger={<Button icon={Plus}>Allow an account</Button>}
      title="Allow a guest or a bot"
      submit="Allow"
      onSubmit={({ platform = "", externalId = "", name }) => act("accounts.allow", { platform, externalId, name })}
    >
      <SelectField label="Platform" name="platform" options={named("slack", "github", "linear")} />
      <Field label="Account id" name="externalId" hint="The platform’s id for the account, not its name." required />
      <Field label="Name" name="name" />
    </FormDialog>
  );
  return (
    <Section
      title="Guests and bots"
      description="They command nothing unless they are listed here. Removing someone’s last account suspends them."
      action={allow}
    >
      <Rows empty="None is allowed.">
        {allowed.map(({ platform, externalId, name }) => (
          <Row key={`${platform} ${externalId}`} title={name} detail={`${labelOf(platform)} · ${externalId}`}>
            <Button look="danger" action={() => act("accounts.allow", { platform, externalId, allowed: false })}>
              Remove
            </Button>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}

function Members({ invite }: { invite(user: User): Promise<void> }) {
  const me = useMe();
  return (
    <Rows>
      {useUsers().map((user) => {
        const { id, name, email, role, suspended, accounts } = user;
        const title = (
          <>
            {name}
            {role === "admin" && <Badge tone="accent">Admin</Badge>}
            {suspended && <Badge tone="bad">Suspended</Badge>}
          </>
        );
        const detail = [email, ...accounts.map(({ platform }) => labelOf(platform))].filter(Boolean).join(" · ");
        const items = [
          { label: "Make a sign-in link", icon: Link2, action: () => invite(user) },
          id !== me.id && {
            label: suspended ? "Let back in" : "Suspend",
            icon: suspended ? Undo2 : Ban,
            action: () => act("users.configure", { userId: id, suspended: !suspended }),
          },
        ];
        return (
          <Row key={id} lead={<Avatar name={name} />} {...{ title, detail }}>
            {me.role === "admin" && (
              <>
                <EditUser user={user} />
                <Menu trigger={<IconButton label={`More for ${name}`} icon={Ellipsis} />} items={items} />
              </>
            )}
          </Row>
        );
      })}
    </Rows>
  );
}

export function MembersPage() {
  const isAdmin = useIsAdmin();
  const [link, setLink] = useState<Output<"users.invite"> & { name: string }>();
  const invite = async ({ id, name }: User) => setLink({ ...(await call("users.invite", { userId: id })), name });
  const inviteNew = (
    <FormDialog
      trigger={
        <Button look="primary" icon={Plus}>
          Invite
        </Button>
      }
      title="Invite someone"
      description="You get a link to pass on to them."
      submit="Make the link"
      onSubmit={async (fields) => invite(await act("users.create", toUser(fields)))}
    >
      <UserFields />
    </FormDialog>
  );
  return (
    <Page
      title="Members"
      description="Members of the connected organization or workspace join when they first write or sign in."
      action={isAdmin && inviteNew}
    >
      <Members invite={invite} />
      {isAdmin && <AllowedAccounts />}
      {link && (
        <ShownOnce
          title={`Sign-in link for ${link.name}`}
          description={`It works once, until ${moment(link.expiresAt)}.`}
          onClose={() => setLink(undefined)}
          label="Sign-in link"
          text={location.origin + link.path}
        />
      )}
    </Page>
  );
}
