import { operations } from "../apps/api/operations.ts";
import { callWithJson, type HubAddress, stream } from "../apps/cli/hub-client.ts";
import { sample, time } from "./measure.ts";
import { type Call, CHANGES, LISTS_OF_ALL, READS, SLOW_CHANGES, STREAMS } from "./wide-calls.ts";
import type { Timings, WideHub } from "./wide-hub.ts";
import { newUser } from "./wide-inputs.ts";

type Ask = (address: HubAddress, operation: Call[0], input: object) => Promise<unknown>;

const toAnswer: Ask = (address, operation, input) => callWithJson(address, operation, JSON.stringify(input));
const toFirstEvent: Ask = async (address, operation, input) => {
  for await (const event of stream(address, operation, input)) return event;
  throw new Error(`${operation} ended with no event.`);
};

export function untimedOperations(): string[] {
  const timed = new Set<string>([READS, STREAMS, CHANGES, SLOW_CHANGES].flat().map(([operation]) => operation));
  return Object.keys(operations).filter((name) => !timed.has(name));
}

export async function* timeOperations(hub: WideHub, few: number, many: number): Timings {
  const tokenOf = async (userId: string) =>
    (await hub.call<{ token: string }>("tokens.create", { name: "bench", userId })).token;
  const [{ member }] = await hub.sql`select members[1] as member from projects where key = 'S2'`;
  const openToMembers = READS.filter(([operation]) => operations[operation]["~orpc"].meta.access !== "admin");
  const groups = [
    { calls: READS },
    { calls: openToMembers, token: await tokenOf(member), label: "as a member of one project" },
    { calls: LISTS_OF_ALL, token: await tokenOf(await newUser(hub)), label: "as a member who sees one thread" },
    { calls: LISTS_OF_ALL, token: await tokenOf(hub.quietMember), label: "as a member of quiet projects" },
    { calls: STREAMS, ask: toFirstEvent, label: "to the first event" },
    { calls: CHANGES },
    { calls: SLOW_CHANGES, count: few },
  ];
  for (const { calls, ask = toAnswer, token = hub.token, count = many, label } of groups) {
    for (const [operation, input = {}, remark] of calls) {
      const call = async () => {
        const given = typeof input === "function" ? await input(hub) : input;
        await hub.rest();
        return time(() => ask({ url: hub.hub.url, token }, operation, given));
      };
      // Past five runs, PostgreSQL may switch to a plan that ignores the parameters.
      yield [[operation, remark, label].filter(Boolean).join(", "), await sample(count, call, count)];
    }
  }
}
