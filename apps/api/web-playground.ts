import type { Hub } from "../../core/hub.ts";
import { nothingHere, type Route } from "./route.ts";

/** Only the demo gives its hub one. */
export const playgrounds = new WeakMap<Hub, Route>();

export function playgroundRoute(hub: Hub): Route {
  return (...call) => playgrounds.get(hub)?.(...call) ?? Promise.reject(nothingHere());
}
