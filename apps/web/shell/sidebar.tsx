import {
  BookOpen,
  ChevronLeft,
  FlaskConical,
  LogOut,
  type LucideIcon,
  Plus,
  Search,
  Settings,
  SquarePen,
  WifiOff,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { request } from "../api/client.ts";
import { type Project, useHubOptions, useIsAdmin, useMe, useProjects } from "../api/queries.ts";
import type { ThreadSummary } from "../api/threads.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Avatar, Logo } from "../ui/marks.tsx";
import { Menu } from "../ui/menu.tsx";
import { forgetDrafts } from "./drafts.ts";
import { PROJECT_PAGES, projectPath, settingsPagesFor } from "./places.ts";
import { SHORTCUTS } from "./shortcuts.ts";
import { ThreadList } from "./thread-list.tsx";

function NavLink({ href, icon: Icon, children }: { href: string; icon?: LucideIcon; children: ReactNode }) {
  const [path] = useLocation();
  return (
    <Link href={href} aria-current={path === href ? "page" : undefined} className="nav-link">
      {Icon && <Icon className="text-muted" />}
      {children}
    </Link>
  );
}

const Heading = ({ children }: { children: string }) => (
  <h2 className="px-2 pt-4 pb-1 text-xs font-medium text-muted">{children}</h2>
);

function SettingsLinks() {
  const isAdmin = useIsAdmin();
  const pages = settingsPagesFor(isAdmin);
  return (
    <div className="flex-1 overflow-y-auto px-2 pb-2">
      <NavLink href="/" icon={ChevronLeft}>
        Back to threads
      </NavLink>
      {[...Map.groupBy(pages, ([, { group }]) => group)].map(([group, members]) => (
        <div key={group}>
          <Heading>{group}</Heading>
          {members.map(([name, { title, icon }]) => (
            <NavLink key={name} href={`/settings/${name}`} icon={icon}>
              {title}
            </NavLink>
          ))}
        </div>
      ))}
      <Heading>Projects</Heading>
      {useProjects().map(({ key, name }) => (
        <NavLink key={key} href={projectPath(key)}>
          <Avatar name={name} /> <span className="truncate">{name}</span>
        </NavLink>
      ))}
      {isAdmin && (
        <NavLink href="/settings/new-project" icon={Plus}>
          New project
        </NavLink>
      )}
    </div>
  );
}

function ProjectLinks({ project }: { project: Project }) {
  return (
    <div className="flex-1 overflow-y-auto px-2 pb-2">
      <NavLink href="/settings/preferences" icon={ChevronLeft}>
        All settings
      </NavLink>
      <Heading>{project.name}</Heading>
      {Object.entries(PROJECT_PAGES).map(([page, { title, icon }]) => (
        <NavLink key={page} href={projectPath(project.key, page)} icon={icon}>
          {title}
        </NavLink>
      ))}
    </div>
  );
}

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
