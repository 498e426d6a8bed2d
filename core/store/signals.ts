import { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import type { Frame } from "../computers/frames.ts";

export type ThreadSignal =
  | { type: "interrupt"; messageId: string }
  | { type: "stop" }
  | { type: "entries" }
  | { type: "settings" }
  | Frame
  | { type: "changed"; threadId: string }
  | { type: "text"; text: string };

/** Listened to like a thread, for the `changed` signals of all of them. */
export const ALL_THREADS = "all";

/** The same, for word that the stored credentials have changed. */
export const SETTINGS = "settings";

/** News of a thread for whoever is listening right now, in any process. Nothing here is the only copy. */
export interface Signals {
  send(threadId: string, signal: ThreadSignal): void;
  listen(threadId: string, listener: (signal: ThreadSignal) => void): Disposable;
}

export function createSignals(publisher: Redis, subscriber: Redis): Signals {
  const listeners = new EventEmitter().setMaxListeners(0);
  const channelOf = (threadId: string) => `rouse:thread:${threadId}`;
  const ignore = () => {};
  subscriber.on("message", (channel, message) => listeners.emit(channel, JSON.parse(message)));
  return {
    send(threadId, signal) {
      if (publisher.status === "ready") publisher.publish(channelOf(threadId), JSON.stringify(signal)).catch(ignore);
    },
    listen(threadId, listener) {
      const channel = channelOf(threadId);
      if (listeners.listenerCount(channel) === 0) subscriber.subscribe(channel).catch(ignore);
      listeners.on(channel, listener);
      return {
        [Symbol.dispose]() {
          listeners.off(channel, listener);
          if (listeners.listenerCount(channel) === 0) subscriber.unsubscribe(channel).catch(ignore);
        },
      };
    },
  };
}
