import { Command } from "cmdk";
import { SquarePen, SunMoon } from "lucide-react";
import { useEffect, useState } from "react";
import { useLocation } from "wouter";
import { useIsAdmin, useProjects } from "../api/queries.ts";
import { useThreadSearch } from "../api/threads.ts";
import { StatusIcon } from "../thread/status.tsx";
import { OVERLAY, WINDOW } from "../ui/dialog.tsx";
import { PROJECT_PAGES, projectPath, settingsPagesFor, threadPath } from "./places.ts";
import { THEMES, useTheme } from "./preferences.ts";

const MAX_COMMANDS = 8;

export function Palette({ onClose }: { onClose(): void }) {
  const [search, setSearch] = useState("");
  const [, navigate] = useLocation();
  const [, setTheme] = useTheme();
  const isAdmin = useIsAdmin();
  const { data, error } = useThreadSearch(search);
  // The dialog has no trigger to give the focus back to.
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
  const words = search.toLowerCase().split(/\s+/);
  const commands = [
    { title: "New thread", icon: SquarePen, run: () => navigate("/") },
    ...settingsPagesFor(isAdmin).map(([name, page]) => ({ ...page, run: () => navigate(`/settings/${name}`) })),
    ...useProjects().flatMap(({ key, name }) =>
      Object.entries(PROJECT_PAGES).map(([page, { title, icon }]) => ({
        title: `${name} (${key}) › ${title}`,
        icon,
        run: () => navigate(projectPath(key, page)),
      })),
    ),
    ...THEMES.map((theme) => ({ title: `Use the ${theme} theme`, icon: SunMoon, run: () => setTheme(theme) })),
  ].filter(({ title }) => words.every((word) => title.toLowerCase().includes(word)));
  const items = [
    ...commands
      .slice(0, search ? MAX_COMMANDS : 1)
      .map(({ title, icon: Icon, run }) => ({ title, code: "", mark: <Icon className="text-muted" />, run })),
    ...(data?.threads ?? []).map((thread) => ({
      ...thread,
      mark: <StatusIcon thread={thread} />,
      run: () => navigate(threadPath(thread.code)),
    })),
  ];
  const [pointedAt, pointAt] = useState("");
  const values = items.map(({ code, title }) => code || title);
  return (
    <Command.Dialog
      open
      onOpenChange={onClose}
      label="Search and go anywhere"
      shouldFilter={false}
      value={values.includes(pointedAt) ? pointedAt : values[0]}
      onValueChange={pointAt}
      overlayClassName={OVERLAY}
      contentClassName={`${WINDOW} p-0`}
    >
      <Command.Input
        value={search}
        onValueChange={setSearch}
        maxLength={500}
        placeholder="Search threads, or go to a page…"
        className="h-12 w-full border-b px-4 text-base outline-none"
      />
      {error && (
        <p role="alert" className="px-4 pt-3 text-bad">
          Threads could not be searched. {error.message}
        </p>
      )}
      <Command.List className="max-h-[60dvh] overflow-y-auto p-1.5">
        {data && <Command.Empty className="p-4 text-center text-muted">Nothing matches.</Command.Empty>}
        {items.map(({ title, code, mark, run }) => (
          <Command.Item
            key={code || title}
            value={code || title}
            className="option h-9 px-2.5"
            onSelect={() => {
              onClose();
              run();
            }}
          >
            {mark}
            <span className="mr-auto truncate">{title}</span>
            <span className="shrink-0 text-xs text-muted">{code}</span>
          </Command.Item>
        ))}
      </Command.List>
    </Command.Dialog>
  );
}
