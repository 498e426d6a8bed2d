import { navigate } from "wouter/use-browser-location";
import { call } from "../api/client.ts";
import type { Thread } from "../api/threads.ts";
import { writeDraft } from "../shell/drafts.ts";
import { threadPath } from "../shell/places.ts";

/** With no text the fork waits for its first message, whose draft begins with the quote. */
export async function forkThread(
  { code }: Thread,
  { text, summary, quote }: { text?: string; summary?: boolean; quote?: string } = {},
): Promise<void> {
  const fork = await call("threads.fork", { threadId: code, text: text || undefined, summary });
  if (quote) writeDraft(fork.code, `${quote.replace(/^/gm, "> ")}\n\n`);
  navigate(threadPath(fork.code), { state: { isForWriting: true } });
}

/** Any other thread leaves the focus alone, so that J and K go on through the list. */
export const isOpenedForWriting = (): boolean => history.state?.isForWriting === true;

/** With no text the side chat is only opened, and starts when it is written to. */
export type OpenSideChat = (start?: { text?: string; quote?: string }) => Promise<void>;
