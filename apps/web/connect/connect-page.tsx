import { CircleAlert, CircleCheck, CircleDashed } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Link } from "wouter";
import { call, type Output } from "../api/client.ts";
import { act, useOwnAnswer, useProjects } from "../api/queries.ts";
import { NewProjectForm } from "../project/new-project-page.tsx";
import { Markdown } from "../text/markdown.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Notice, When } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { Loading } from "../ui/placeholders.tsx";
import { GitHubForm, LinearForm, ModelForm, type Part, SlackForm } from "./connect-forms.tsx";

type PartState = Output<"connect.inspect">["parts"][Part];

const HEALTH_MS = 15_000;
const MARKS = {
  off: <CircleDashed role="img" aria-label="To do" className="size-4.5! text-muted" />,
  healthy: <CircleCheck role="img" aria-label="Done" className="size-4.5! text-good" />,
  failing: <CircleAlert role="img" aria-label="Failing" className="size-4.5! text-bad" />,
};

interface StepProps {
  title: string;
  state: PartState["state"];
  detail: ReactNode;
  /** The first one that is not done. */
  isNext: boolean;
  actions?: ReactNode;
  children?: ReactNode;
}

function Step({ title, state, detail, isNext, actions, children }: StepProps) {
  // A choice holds only for the state that it was made in, so a step closes when it is done.
  const [choice, choose] = useState<{ state: string; isOpen: boolean }>();
  const isOpen = Boolean(children) && (choice?.state === state ? choice.isOpen : isNext);
  return (
    <li aria-label={title} className="space-y-4 p-4">
      <div className="flex flex-wrap items-center gap-3">
        {MARKS[state]}
        <div className="min-w-0 flex-1 basis-44">
          <h2 className="font-medium">{title}</h2>
          <div className="text-muted wrap-anywhere *:text-sm">{detail}</div>
        </div>
        {actions}
        {children && (
          <Button aria-expanded={isOpen} onClick={() => choose({ state, isOpen: !isOpen })}>
            {isOpen ? "Close" : state === "off" ? "Set up" : "Replace"}
          </Button>
        )}
      </div>
      {isOpen && <div className="space-y-2 sm:pl-7.5">{children}</div>}
    </li>
  );
}

function PartActions({ part, title, state, setByEnvironment }: PartState & { part: Part; title: string }) {
  if (state === "off") return null;
  const install = () => call("linear.authorize", { appUrl: location.origin }).then(({ url }) => location.assign(url));
  return (
    <>
      {setByEnvironment && <Badge>Set in the environment</Badge>}
      {part === "model" && (
        <Button action={() => call("connect.test", { part }).then(({ detail }) => toast.success(`${detail} answered`))}>
          Test
        </Button>
      )}
      {part === "linear" && <Button action={install}>Install in Linear</Button>}
      {!setByEnvironment && (
        <FormDialog
          trigger={<Button look="danger">Disconnect</Button>}
          title={`Disconnect ${title}?`}
          description="Its stored credentials are deleted."
          submit="Disconnect"
          onSubmit={() => act("connect.remove", { part })}
        />
      )}
    </>
  );
}

function Health({ part, state, detail, lastDelivery }: PartState & { part: Part }) {
  if (state === "failing") return <Markdown text={detail ?? ""} />;
  if (part === "model") return detail;
  return (
    <>
      Connected as {detail}
      <br />
      {lastDelivery ? (
        <>
          Last delivery ({lastDelivery.event}) <When at={lastDelivery.at} />
        </>
      ) : (
        "No delivery yet"
      )}
    </>
  );
}

function Checklist() {
  const projects = useProjects();
  // It waits for every platform, which may take seconds.
  const health = useOwnAnswer("connect.inspect", { appUrl: location.origin }, HEALTH_MS);
  if (!health) return <Loading />;
  const { parts, publicUrl, slackManifestUrl, linearManifestUrl } = health;
  const next =
    (["model", "github"] as const).find((part) => parts[part].state === "off") ?? (projects.length === 0 && "project");
  const steps: [part: Part, title: string, purpose: string, form: ReactNode][] = [
    ["model", "Model", "The agent’s provider and key.", <ModelForm key="model" />],
    ["github", "GitHub", "For repositories, pull requests and checks.", <GitHubForm key="github" />],
    [
      "slack",
      "Slack",
      "Optional. Mention the agent in a channel.",
      <SlackForm key="slack" manifestUrl={slackManifestUrl} isPublic={publicUrl !== null} />,
    ],
    [
      "linear",
      "Linear",
      `Optional. Delegate issues to the agent.${publicUrl ? "" : " It needs a public address."}`,
      <LinearForm key="linear" manifestUrl={linearManifestUrl} />,
    ],
  ];
  const start = projects.length > 0 && (
    <Link href="/" className={buttonClass("primary")}>
      Start a thread
    </Link>
  );
  return (
    <div className="space-y-4">
      <ol className="card">
        {steps.map(([part, title, purpose, form]) => {
          const found = { ...parts[part], part, title };
          return (
            <Step
              key={part}
              title={title}
              state={found.state}
              isNext={next === part}
              detail={found.state === "off" ? purpose : <Health {...found} />}
              actions={<PartActions {...found} />}
            >
              {!found.setByEnvironment && form}
            </Step>
          );
        })}
        <Step
          title="First project"
          state={start ? "healthy" : "off"}
          isNext={next === "project"}
          detail={projects.map(({ name }) => name).join(", ") || "The repositories to work on."}
          actions={start}
        >
          {!start && <NewProjectForm />}
        </Step>
      </ol>
      <Notice tone="plain">
        {publicUrl
          ? `Platforms send their webhooks to ${publicUrl}.`
          : "This hub has no public address, so Slack connects by Socket Mode and GitHub is polled. For webhooks, set ROUSE_URL to an https address first."}
      </Notice>
    </div>
  );
}

export function ConnectPage() {
  return (
    <Page title="Connect" description="Everything the hub needs. Credentials are tried first, then stored encrypted.">
      <Checklist />
    </Page>
  );
}
