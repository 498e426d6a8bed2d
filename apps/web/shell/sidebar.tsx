import { BookOpen, FlaskConical, LogOut, Search, Settings, SquarePen, WifiOff } from "lucide-react";
import { Link, useLocation } from "wouter";
import { request } from "../api/client.ts";
import { useHubOptions, useMe, useProjects } from "../api/queries.ts";
import type { ThreadSummary } from "../api/threads.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Avatar, Logo } from "../ui/marks.tsx";
import { Menu } from "../ui/menu.tsx";
import { forgetDrafts } from "./drafts.ts";
import { NavLink, ProjectLinks, SettingsLinks } from "./links.tsx";
import { projectPath } from "./places.ts";
import { SHORTCUTS } from "./shortcuts.ts";
import { ThreadList } from "./thread-list.tsx";

async function signOut(): Promise<void> {
  await request("/auth/sign-out", {});
  forgetDrafts();
  location.assign("/sign-in");
}

export function Sidebar({
  changed,
  isConnected,
  onSearch,
}: {
  changed: Map<string, ThreadSummary>;
  isConnected: boolean;
  onSearch(): void;
}) {
  const { name } = useMe();
  const [path, navigate] = useLocation();
  const project = useProjects().find(({ key }) => path.startsWith(projectPath(key, "")));
  const hasPlayground = useHubOptions()?.hasPlayground;
  const account = [
    { label: "Account", icon: Settings, action: () => navigate("/settings/account") },
    { label: "API reference", icon: BookOpen, action: () => navigate("/reference") },
    { label: "Sign out", icon: LogOut, action: signOut },
  ];
  return (
    <nav aria-label="Main" className="flex h-full flex-col">
      <div className="flex h-13 shrink-0 items-center gap-1 pr-2 pl-4">
        <Link href="/" className="mr-auto flex items-center gap-2 text-base font-semibold tracking-tight">
          <Logo /> Rouse
        </Link>
        <IconButton label="Search and go anywhere" keys={SHORTCUTS.search.shown} icon={Search} onClick={onSearch} />
        <IconButton
          label="New thread"
          keys={SHORTCUTS.newThread.shown}
          look="plain"
          icon={SquarePen}
          onClick={() => navigate("/")}
        />
      </div>
      {project ? (
        <ProjectLinks project={project} />
      ) : path.startsWith("/settings") ? (
        <SettingsLinks />
      ) : (
        <ThreadList changed={changed} />
      )}
      <div className="p-2">
        <p role="status" className="flex items-center gap-2 px-2 text-warn not-empty:h-8">
          {!isConnected && (
            <>
              <WifiOff /> Reconnecting…
            </>
          )}
        </p>
        {hasPlayground && (
          <NavLink href="/playground" icon={FlaskConical}>
            Playground
          </NavLink>
        )}
        <div className="flex items-center justify-between gap-1">
          <Menu
            align="start"
            items={account}
            trigger={
              <Button look="quiet" className="min-w-0 shrink! gap-2! px-1.5!">
                <Avatar name={name} />
                <span className="truncate">{name}</span>
              </Button>
            }
          />
          <IconButton label="Settings" icon={Settings} onClick={() => navigate("/settings/preferences")} />
        </div>
      </div>
    </nav>
  );
}
