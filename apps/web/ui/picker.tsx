import { Command } from "cmdk";
import { Check, ChevronDown } from "lucide-react";
import { Popover } from "radix-ui";
import { useState } from "react";
import { Button } from "./button.tsx";

const SEARCHED_FROM = 8;

interface PickerProps {
  label: string;
  value: string;
  choices: { id: string; name: string }[];
  onPick(id: string): void;
}

export function Picker({ label, value, choices, onPick }: PickerProps) {
  const [isOpen, setOpen] = useState(false);
  const shown = choices.find(({ id }) => id === value)?.name ?? value;
  return (
    <Popover.Root open={isOpen} onOpenChange={setOpen}>
      <Popover.Trigger asChild>
        <Button look="quiet" aria-label={`${label}: ${shown}`} className="max-w-full px-2! text-xs">
          <span className="truncate">{shown}</span>
          <ChevronDown />
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content aria-label={label} align="start" sideOffset={4} collisionPadding={8} className="popup w-72">
          <Command label={label} defaultValue={value}>
            <Command.Input
              placeholder={`${label}…`}
              className={choices.length < SEARCHED_FROM ? "sr-only" : "mb-1 h-8 w-full border-b px-2 outline-none"}
            />
            <Command.List className="max-h-64 overflow-y-auto">
              <Command.Empty className="p-2 text-muted">Nothing matches.</Command.Empty>
              {choices.map(({ id, name }) => (
                <Command.Item
                  key={id}
                  value={id}
                  keywords={[name]}
                  className="option"
                  onSelect={() => {
                    onPick(id);
                    setOpen(false);
                  }}
                >
                  <span className="mr-auto truncate">{name}</span>
                  {id === value && <Check />}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
