import { ExternalLink } from "lucide-react";
import { type ReactNode, useState } from "react";
import { call, type Input } from "../api/client.ts";
import { act } from "../api/queries.ts";
import { OutLink } from "../text/out-link.tsx";
import { buttonClass } from "../ui/button.tsx";
import { Field, SelectField, SideBySide, TextArea } from "../ui/fields.tsx";
import { Fold } from "../ui/fold.tsx";
import { type Fields, Form } from "../ui/form.tsx";

export type Part = Input<"connect.save">["part"];

/** Its fields are named as the settings are. */
function CredentialsForm({ part, children }: { part: Part; children: ReactNode }) {
  const save = (settings: Fields) => act("connect.save", { part, settings: settings as Record<string, string> });
  return (
    <Form submit="Connect" done="Connected" onSubmit={save}>
      {children}
    </Form>
  );
}

const Secret = (props: Parameters<typeof Field>[0]) => <Field type="password" autoComplete="new-password" {...props} />;

function CreateApp({ href, platform, children }: { href: string; platform: string; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center justify-between gap-3">
      <p className="flex-1 basis-64 text-muted">{children}</p>
      <OutLink href={href} className={buttonClass()}>
        Create the app in {platform} <ExternalLink />
      </OutLink>
    </div>
  );
}

const PROVIDERS = { anthropic: "Anthropic", openai: "OpenAI", compatible: "An OpenAI-compatible server" };

export function ModelForm() {
  const [provider, setProvider] = useState("anthropic");
  const isOwn = provider === "compatible";
  return (
    <CredentialsForm part="model">
      <SideBySide>
        <SelectField
          label="Provider"
          options={Object.entries(PROVIDERS)}
          onChange={({ target }) => setProvider(target.value)}
        />
        <Secret
          label="API key"
          name={provider === "anthropic" ? "ANTHROPIC_API_KEY" : "OPENAI_API_KEY"}
          required={!isOwn}
        />
      </SideBySide>
      <SideBySide>
        <Field
          label="Default model"
          name="ROUSE_MODEL"
          placeholder={isOwn ? "openai/NAME" : "Optional, as provider/model"}
          required={isOwn}
        />
        {isOwn && (
          <Field label="Base URL" name="OPENAI_BASE_URL" type="url" placeholder="http://localhost:11434/v1" required />
        )}
      </SideBySide>
    </CredentialsForm>
  );
}

/** GitHub takes the manifest only as a form that the browser posts. */
async function leaveForGitHub({ name = "", organization }: Fields): Promise<void> {
  const { action, manifest } = await call("connect.beginGitHub", { name, organization, appUrl: location.origin });
  const form = Object.assign(document.createElement("form"), { action, method: "post", hidden: true });
  form.append(Object.assign(document.createElement("input"), { name: "manifest", value: manifest }));
  document.body.appendChild(form).submit();
}

export function GitHubForm() {
  return (
    <>
      <Form submit="Create the app on GitHub" onSubmit={leaveForGitHub}>
        <SideBySide>
          <Field label="Organization" name="organization" hint="Its members can sign in. Empty for your own account." />
          <Field
            label="App name"
            name="name"
            maxLength={34}
            placeholder="Acme Rouse"
            hint="It must be unique on GitHub."
            required
          />
        </SideBySide>
      </Form>
      <Fold summary="Use an app that you already have">
        <CredentialsForm part="github">
          <SideBySide>
            <Field label="App ID" name="GITHUB_APP_ID" required />
            <Secret label="Webhook secret" name="GITHUB_WEBHOOK_SECRET" />
          </SideBySide>
          <TextArea label="Private key" name="GITHUB_PRIVATE_KEY" isCode required />
          <SideBySide>
            <Field label="Client ID" name="GITHUB_CLIENT_ID" hint="For signing in with GitHub." />
            <Secret label="Client secret" name="GITHUB_CLIENT_SECRET" />
          </SideBySide>
        </CredentialsForm>
      </Fold>
    </>
  );
}

export function SlackForm({ manifestUrl, isPublic }: { manifestUrl: string; isPublic: boolean }) {
  return (
    <CredentialsForm part="slack">
      <CreateApp href={manifestUrl} platform="Slack">
        The manifest is filled in. Install the app in your workspace, then paste its credentials.
      </CreateApp>
      <SideBySide>
        <Secret
          label="Bot token"
          name="SLACK_BOT_TOKEN"
          placeholder="xoxb-…"
          hint="Under OAuth & Permissions."
          required
        />
        {isPublic ? (
          <Secret label="Signing secret" name="SLACK_SIGNING_SECRET" hint="Under Basic Information." required />
        ) : (
          <Secret
            label="App-level token"
            name="SLACK_APP_TOKEN"
            placeholder="xapp-…"
            hint="Under Basic Information, with connections:write."
            required
          />
        )}
      </SideBySide>
      {isPublic && (
        <SideBySide>
          <Field label="Client ID" name="SLACK_CLIENT_ID" hint="For signing in with Slack." />
          <Secret label="Client secret" name="SLACK_CLIENT_SECRET" />
        </SideBySide>
      )}
    </CredentialsForm>
  );
}

export function LinearForm({ manifestUrl }: { manifestUrl: string }) {
  return (
    <CredentialsForm part="linear">
      <CreateApp href={manifestUrl} platform="Linear">
        The form is filled in. Paste the app’s credentials here, then install it in your workspace.
      </CreateApp>
      <SideBySide>
        <Field label="Client ID" name="LINEAR_CLIENT_ID" required />
        <Secret label="Client secret" name="LINEAR_CLIENT_SECRET" required />
        <Secret label="Webhook secret" name="LINEAR_WEBHOOK_SECRET" required />
      </SideBySide>
    </CredentialsForm>
  );
}
