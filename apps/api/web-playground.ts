import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { nothingHere } from "./route.ts";

/** Only the demo gives its hub one. */
export const playgrounds = new WeakMap<Hub, HttpRoute>();

export function playgroundRoute(hub: Hub): HttpRoute {
  return (...call) => playgrounds.get(hub)?.(...call) ?? Promise.reject(nothingHere());
}
