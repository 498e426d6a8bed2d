export const CHORDS = ["enter", "altEnter", "modEnter", "shiftEnter"] as const;
export const KEY_ACTIONS = ["steer", "queue", "interrupt", "newline"] as const;

export type Chord = (typeof CHORDS)[number];
export type KeyAction = (typeof KEY_ACTIONS)[number];
export type KeyBindings = Record<Chord, KeyAction>;

export const DEFAULT_KEYS: KeyBindings = {
  enter: "steer",
  altEnter: "queue",
  modEnter: "interrupt",
  shiftEnter: "newline",
};

type Press = Record<"altKey" | "ctrlKey" | "metaKey" | "shiftKey" | "isComposing", boolean> & {
  key: string;
  keyCode: number;
};

/** Safari has stopped composing by the time it reports the Enter that ends a character, and marks it only by this code. */
const INPUT_METHOD_KEY_CODE = 229;

export const isForInputMethod = ({ isComposing, keyCode }: Press): boolean =>
  isComposing || keyCode === INPUT_METHOD_KEY_CODE;

export function chordOf(press: Press): Chord | undefined {
  const { key, altKey, ctrlKey, metaKey, shiftKey } = press;
  if (key !== "Enter" || isForInputMethod(press)) return undefined;
  if (metaKey || ctrlKey) return "modEnter";
  if (altKey) return "altEnter";
  return shiftKey ? "shiftEnter" : "enter";
}

/** The chord that had the action takes over the other's, so that every action keeps a key. */
export function rebind(bindings: KeyBindings, chord: Chord, action: KeyAction): KeyBindings {
  const holder = CHORDS.find((other) => bindings[other] === action) ?? chord;
  return { ...bindings, [holder]: bindings[chord], [chord]: action };
}
