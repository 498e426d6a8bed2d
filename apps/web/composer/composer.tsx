import { ArrowUp, ChevronDown, Paperclip, Plus } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { readDraft, useDraft } from "../shell/drafts.ts";
import { threadPath } from "../shell/places.ts";
import { useKeyBindings } from "../shell/preferences.ts";
import { attempt, IconButton } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { Chips } from "./chips.tsx";
import { ACTION_LABELS, CHORD_LABELS } from "./key-labels.ts";
import { CHORDS, chordOf } from "./keys.ts";
import { ModelPicker } from "./model-picker.tsx";
import { type SlashCommand, useSuggestions } from "./suggestions.tsx";
import { type Outgoing, useSending } from "./use-sending.ts";
import { useUploads } from "./use-uploads.ts";

interface ComposerProps {
  /** Names its draft. */
  place: string;
  label: string;
  placeholder: string;
  onSend(message: Outgoing): Promise<unknown>;
  model?: string | null;
  commands?: SlashCommand[];
  isAgentBusy?: boolean;
  isTextOnly?: boolean;
  startsFocused?: boolean;
  pickers?: ReactNode;
  children?: ReactNode;
}

/** Types at the caret, so that the browser's own undo keeps working. */
const type = (text: string) => document.execCommand("insertText", false, text);

export function Composer(props: ComposerProps) {
  const { commands = [], isTextOnly, startsFocused } = props;
  const [text = "", setText] = useDraft(props.place);
  const [caret, setCaret] = useState(0);
  const [model, setModel] = useState<string>();
  const [bindings] = useKeyBindings();
  const { uploads, setUploads, add, remove } = useUploads(props.place);
  const input = useRef<HTMLTextAreaElement>(null);
  const fileInput = useRef<HTMLInputElement>(null);
  const deliver = useSending(props.onSend);
  const suggestions = useSuggestions(text.slice(0, caret), commands, (typed, word) => {
    input.current?.setSelectionRange(caret - typed.length, caret);
    type(`${word} `);
  });
  useEffect(() => {
    const field = input.current;
    if (!field || !startsFocused) return;
    field.focus();
    field.selectionStart = field.value.length;
  }, [startsFocused]);

  const canSend = (text.trim() !== "" || uploads.length > 0) && uploads.every(({ id }) => id);
  async function send(delivery: Outgoing["delivery"]) {
    if (!canSend) return;
    const [, name, rest = ""] = /^\/([\w-]+)(?:\s+(.*))?$/s.exec(text.trim()) ?? [];
    const command = commands.find((command) => command.name === name);
    const attachmentIds = uploads.flatMap(({ id }) => id ?? []);
    setText(undefined);
    if (!command) setUploads(() => []);
    try {
      await (command?.action(rest) ??
        deliver({
          text: text.trimEnd() || uploads.map(({ name }) => name).join(", "),
          delivery,
          model,
          attachmentIds,
        }));
    } catch (error) {
      // Read afresh, since this composer may have left the screen, and another taken its place.
      const typedSince = readDraft<string>(props.place);
      setText(typedSince ? `${text}\n${typedSince}` : text || undefined);
      if (!command) setUploads((addedSince) => [...uploads, ...addedSince]);
      throw error;
    }
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (suggestions.takeKey(event)) return event.preventDefault();
    if (event.key === "Escape") return event.currentTarget.blur();
    const chord = chordOf(event.nativeEvent);
    // On a phone Enter is the only way to a new line, and there is a button to send with.
    if (!chord || (chord === "enter" && matchMedia("(pointer: coarse)").matches)) return;
    event.preventDefault();
    const action = bindings[chord];
    if (action === "newline") type("\n");
    else attempt(() => send(action));
  }

  function onPaste(event: ClipboardEvent) {
    const { files } = event.clipboardData;
    const pasted = event.clipboardData.getData("text").trim();
    const code = pasted.replace(location.origin + threadPath(""), "");
    if (code !== pasted && /^[\w-]+$/.test(code)) type(code);
    else if (files.length > 0 && !pasted && !isTextOnly) add(files);
    else return;
    event.preventDefault();
  }

  const ways = CHORDS.flatMap((chord) => {
    const action = bindings[chord];
    return action === "newline"
      ? []
      : [{ label: ACTION_LABELS[action].name, keys: CHORD_LABELS[chord], action: () => send(action) }];
  });
  const extras = [{ label: "Attach files", icon: Paperclip, action: () => fileInput.current?.click() }, ...commands];
  return (
    <div className="relative rounded-xl border border-edge bg-raised shadow-xs focus-within:border-accent/60">
      {suggestions.list}
      <Chips text={text} uploads={uploads} onRemove={remove} />
      <textarea
        ref={input}
        data-composer
        aria-label={props.label}
        placeholder={props.placeholder}
        value={text}
        onChange={({ target }) => {
          setText(target.value || undefined);
          setCaret(target.selectionEnd);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
        onDrop={(event) => {
          if (event.dataTransfer.files.length === 0) return;
          event.preventDefault();
          if (!isTextOnly) add(event.dataTransfer.files);
        }}
        {...{ onKeyDown, onPaste }}
        {...suggestions.aria}
        className="block max-h-[40dvh] min-h-13 w-full resize-none px-3.5 pt-3 text-base outline-none field-sizing-content"
      />
      <div className="flex items-end gap-1 p-2">
        {!isTextOnly && <Menu align="start" trigger={<IconButton label="Add" icon={Plus} />} items={extras} />}
        <div className="flex min-w-0 flex-1 flex-wrap items-center">
          {props.pickers}
          {!isTextOnly && <ModelPicker value={model ?? props.model} onPick={setModel} />}
        </div>
        {props.children}
        {props.isAgentBusy && <Menu trigger={<IconButton label="Ways to send" icon={ChevronDown} />} items={ways} />}
        <IconButton
          label="Send"
          keys={ways.find(({ label }) => label === "Steer")?.keys}
          look="primary"
          icon={ArrowUp}
          disabled={!canSend}
          action={() => send("steer")}
        />
      </div>
      <input
        ref={fileInput}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          add(target.files);
          target.value = "";
        }}
      />
    </div>
  );
}
