import { useSuspenseQuery } from "@tanstack/react-query";
import { CircleCheck, CircleX } from "lucide-react";
import type { PlaygroundAction, PlaygroundConversation } from "../../demo/playground-platforms.ts";
import { request, requestJson } from "../api/client.ts";
import { queryClient } from "../api/queries.ts";
import { Markdown } from "../text/markdown.tsx";
import { attempt, Button } from "../ui/button.tsx";
import { Avatar, Badge, Logo } from "../ui/marks.tsx";
import { Page } from "../ui/page.tsx";
import { Tabs } from "../ui/tabs.tsx";

const PATH = "/demo/";
const REFRESH_MS = 700;
const PLATFORMS = { slack: "Slack", github: "GitHub", linear: "Linear" };
type Platform = keyof typeof PLATFORMS;

const STARTS: Record<Platform, [label: string, example: string, verb: string]> = {
  slack: ["Write in the channel", "@capy note that we ship on Fridays", "Send"],
  github: ["Open an issue", "@capy note that the docs need a glossary", "Open issue"],
  linear: ["Create an issue and delegate it", "Note the new support hours", "Delegate"],
};

async function perform(action: PlaygroundAction): Promise<void> {
  await request(PATH, action);
  await queryClient.invalidateQueries({ queryKey: [PATH] });
}

function Say({
  label,
  example,
  verb,
  ...place
}: {
  label: string;
  example?: string;
  verb: string;
  platform: Platform;
  id?: string;
}) {
  return (
    <form
      className="flex items-center gap-2"
      action={(data) => attempt(() => perform({ ...place, text: String(data.get("text") || example) }))}
    >
      <input
        name="text"
        aria-label={label}
        placeholder={example ?? label}
        required={!example}
        autoComplete="off"
        className="control"
      />
      <Button type="submit" look={example ? "primary" : "plain"}>
        {verb}
      </Button>
    </form>
  );
}

function ConversationCard({
  platform,
  conversation: { id, title, state, check, lines },
}: {
  platform: Platform;
  conversation: PlaygroundConversation;
}) {
  return (
    <article aria-label={title} className="card">
      <header className="flex flex-wrap items-center gap-2 px-4 py-2.5">
        <h2 className="font-medium">{title}</h2>
        {state && <Badge>{state}</Badge>}
        {check && check !== "none" && (
          <Badge tone={check === "failure" ? "bad" : "good"}>CI is {check === "failure" ? "red" : "green"}</Badge>
        )}
        {check && (
          <div className="ml-auto flex gap-2">
            <Button look="danger" icon={CircleX} action={() => perform({ platform, id, check: "failure" })}>
              Turn CI red
            </Button>
            <Button icon={CircleCheck} action={() => perform({ platform, id, check: "success" })}>
              Turn CI green
            </Button>
          </div>
        )}
      </header>
      <div className="space-y-3 p-4">
        {lines.map(({ key, author, text }) => (
          <div key={key} className="flex items-start gap-2.5">
            {author ? <Avatar name={author} /> : <Logo />}
            <div className="min-w-0">
              <p className="font-medium">{author ?? "capy"}</p>
              <Markdown text={text} />
            </div>
          </div>
        ))}
        <Say label="Reply" verb="Reply" platform={platform} id={id} />
      </div>
    </article>
  );
}

function Conversations({ platform }: { platform: Platform }) {
  const { data } = useSuspenseQuery({
    queryKey: [PATH],
    queryFn: () => requestJson<Record<Platform, PlaygroundConversation[]>>(PATH),
    refetchInterval: REFRESH_MS,
  });
  const [label, example, verb] = STARTS[platform];
  return (
    <div className="space-y-4">
      <Say {...{ label, example, verb, platform }} />
      {data[platform].toReversed().map((conversation) => (
        <ConversationCard key={conversation.id} {...{ platform, conversation }} />
      ))}
    </div>
  );
}

export default function PlaygroundPage() {
  return (
    <Page
      within="Demo"
      title="Playground"
      description="Type as a user of the simulated platforms, and watch the threads in the sidebar. Unless the demo has a real model, a script stands in: it notes each request in a pull request, and pushes again when CI is red."
    >
      <Tabs labels={PLATFORMS}>{(platform) => <Conversations platform={platform} />}</Tabs>
    </Page>
  );
}
