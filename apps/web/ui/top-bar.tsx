import { PanelLeft } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { IconButton } from "./button.tsx";

export const OpenSidebar = createContext(() => {});

export function TopBar({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="flex h-11 shrink-0 items-center gap-2 border-b px-3 md:pl-4">
      <title>{`${title} · Rouse`}</title>
      <IconButton label="Open the sidebar" icon={PanelLeft} onClick={use(OpenSidebar)} className="md:hidden" />
      {children ?? <span className="font-medium">{title}</span>}
    </header>
  );
}
