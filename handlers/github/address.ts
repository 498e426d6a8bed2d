import type { Address } from "../../core/outbox/outgoing.ts";
import { type PullName, pullKey } from "../../core/pull-requests/names.ts";

export const PLATFORM = "github";

/** An issue's or a pull request's conversation or, with the id of its first comment, one inline thread in it. */
export function githubAddress(subject: PullName, topId?: number): Address {
  return { platform: PLATFORM, id: `${pullKey(subject)}${topId ? `/${topId}` : ""}` };
}

export function readAddress({ id }: Address): PullName & { topId: number | undefined } {
  const [repository = "", rest = ""] = id.split("#");
  const [number = 0, topId] = rest.split("/").map(Number);
  return { repository, number, topId };
}
