import clsx from "clsx";
import type { ReactNode } from "react";
import logo from "../logo.svg";
import { age, moment } from "../text/format.ts";
import { useMinute } from "./use-minute.ts";

const TONES = {
  plain: "bg-active text-muted",
  accent: "bg-accent/10 text-accent",
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={clsx("inline-flex h-5 shrink-0 items-center gap-1 rounded-full px-2 text-xs font-medium", TONES[tone])}
    >
      {children}
    </span>
  );
}

export function Notice({ tone = "warn", children }: { tone?: Tone; children: ReactNode }) {
  return <div className={clsx("rounded-md px-3 py-2 whitespace-pre-line wrap-anywhere", TONES[tone])}>{children}</div>;
}

export function Avatar({ name }: { name: string }) {
  const hue = [...name].reduce((sum, letter) => sum * 7 + (letter.codePointAt(0) ?? 0), 0) % 360 || 0;
  return (
    <span
      aria-hidden
      className="grid size-5 shrink-0 place-items-center rounded-full text-[10px] font-semibold text-white"
      style={{ background: `oklch(0.48 0.11 ${hue})` }}
    >
      {[...name][0]?.toUpperCase()}
    </span>
  );
}

/** `isBare` leaves out "ago". */
export function When({ at, isBare, className }: { at: string; isBare?: boolean; className?: string }) {
  useMinute();
  const distance = age(at);
  const phrase = Date.parse(at) > Date.now() ? `in ${distance}` : `${distance} ago`;
  return (
    <time
      dateTime={at}
      title={moment(at)}
      className={clsx("shrink-0 whitespace-nowrap text-muted tabular-nums", className)}
    >
      {isBare ? distance : distance === "now" ? "just now" : phrase}
    </time>
  );
}

export const Keys = ({ children }: { children: ReactNode }) => (
  <kbd className="rounded border px-1 font-sans text-[11px] text-muted">{children}</kbd>
);

export const Logo = ({ className = "size-5" }: { className?: string }) => (
  <img src={logo} alt="" className={className} />
);
