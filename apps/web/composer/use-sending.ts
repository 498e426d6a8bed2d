import { useRef } from "react";
import { holdTab } from "../ui/leaving.ts";
import type { KeyAction } from "./keys.ts";

export interface Outgoing {
  text: string;
  delivery: Exclude<KeyAction, "newline">;
  model?: string;
  attachmentIds: string[];
  idempotencyKey: string;
}

/** `crypto.randomUUID` is missing from a page that is served without TLS. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Sends messages in the order typed. One that is sent again after a failure keeps its key, as it may have arrived. */
export function useSending(onSend: (message: Outgoing) => Promise<unknown>) {
  const latest = useRef<Promise<unknown>>(Promise.resolve());
  const failed = useRef<Outgoing>(undefined);
  return (unkeyed: Omit<Outgoing, "idempotencyKey">): Promise<unknown> => {
    const message = {
      ...unkeyed,
      idempotencyKey: failed.current?.text === unkeyed.text ? failed.current.idempotencyKey : newKey(),
    };
    failed.current = undefined;
    const sent = latest.current.then(() => onSend(message));
    latest.current = sent.catch(() => {
      failed.current = message;
    });
    return holdTab(sent);
  };
}
