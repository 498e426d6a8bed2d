import type { LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement } from "react";
import { attempt } from "./button.tsx";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  keys?: string;
  action(): unknown;
}

export function Menu({
  trigger,
  items,
  align = "end",
}: {
  trigger: ReactElement;
  items: (MenuItem | false)[];
  align?: "start" | "end";
}) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          className="popup min-w-52 outline-none"
          // An action may have put the focus where it wants it.
          onCloseAutoFocus={(event) => document.activeElement !== document.body && event.preventDefault()}
        >
          {items
            .filter((item) => item !== false)
            .map(({ label, icon: Icon, keys, action }) => (
              <DropdownMenu.Item key={label} className="option" onSelect={() => setTimeout(attempt, 0, action)}>
                {Icon && <Icon className="text-muted" />}
                {label}
                {keys && <span className="ml-auto pl-6 text-xs text-muted">{keys}</span>}
              </DropdownMenu.Item>
            ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
