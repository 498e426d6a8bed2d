import { EventEmitter } from "node:events";
import type { Redis } from "ioredis";
import type { Frame } from "../computers/frames.ts";

export type Signal =
  | { type: "interrupt"; messageId: string }
  | { type: "stop" }
  | { type: "entries" }
  | { type: "settings" }
  | Frame
  | { type: "changed"; threadId: string }
  | { type: "text"; text: string };

/** The channel for the `changed` signals of every thread. */
export const ALL_THREADS = "all";

/** The channel for word that the stored credentials have changed. */
export const SETTINGS = "settings";

/**
 * News for whoever is listening right now, in any process. Nothing here is the only copy.
 * A channel is a thread's id, one of the names above, or a computer's.
 */
export interface Signals {
  send(channel: string, signal: Signal): void;
  listen(channel: string, listener: (signal: Signal) => void): Disposable;
}

export function createSignals(publisher: Redis, subscriber: Redis): Signals {
  const listeners = new EventEmitter().setMaxListeners(0);
  const topicOf = (channel: string) => `rouse:thread:${channel}`;
  const ignore = () => {};
  subscriber.on("message", (topic, message) => listeners.emit(topic, JSON.parse(message)));
  return {
    send(channel, signal) {
      if (publisher.status === "ready") publisher.publish(topicOf(channel), JSON.stringify(signal)).catch(ignore);
    },
    listen(channel, listener) {
      const topic = topicOf(channel);
      if (listeners.listenerCount(topic) === 0) subscriber.subscribe(topic).catch(ignore);
      listeners.on(topic, listener);
      return {
        [Symbol.dispose]() {
          listeners.off(topic, listener);
          if (listeners.listenerCount(topic) === 0) subscriber.unsubscribe(topic).catch(ignore);
        },
      };
    },
  };
}
