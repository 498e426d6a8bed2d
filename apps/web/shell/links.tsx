import { ChevronLeft, type LucideIcon, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { type Project, useIsAdmin, useProjects } from "../api/queries.ts";
import { Avatar } from "../ui/marks.tsx";
import { PROJECT_PAGES, projectPath, settingsPagesFor } from "./places.ts";

export function NavLink({ href, icon: Icon, children }: { href: string; icon?: LucideIcon; children: ReactNode }) {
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

export function SettingsLinks() {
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

export function ProjectLinks({ project }: { project: Project }) {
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
