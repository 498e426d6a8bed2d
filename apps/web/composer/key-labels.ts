import { ALT, MOD } from "../text/format.ts";
import type { Chord, KeyAction } from "./keys.ts";

export const CHORD_LABELS: Record<Chord, string> = {
  enter: "Enter",
  altEnter: `${ALT}+Enter`,
  modEnter: `${MOD}+Enter`,
  shiftEnter: "Shift+Enter",
};

export const ACTION_LABELS: Record<KeyAction, { name: string; meaning: string }> = {
  steer: { name: "Steer", meaning: "The agent reads it after its current step" },
  queue: { name: "Queue", meaning: "The agent reads it when its turn has ended" },
  interrupt: { name: "Interrupt", meaning: "The agent drops what it is doing and reads it now" },
  newline: { name: "New line", meaning: "Nothing is sent" },
};
