import { stringify } from "yaml";
import { call, findHub } from "../hub-client.ts";
import { printable } from "../print-thread.ts";

export async function confirm(
  threadId: string,
  { approve, decline }: { approve?: string; decline?: string },
): Promise<void> {
  const hub = findHub(process.env);
  if (approve) await call(hub, "confirmations.approve", { confirmationId: approve });
  if (decline) await call(hub, "confirmations.decline", { confirmationId: decline });
  if (approve || decline) console.log(approve ? "Approved." : "Declined.");
  const { confirmations } = await call(hub, "confirmations.list", { threadId });
  const pending = confirmations.filter(({ state }) => state === "pending");
  for (const { id, summary, input } of pending)
    console.log(
      printable(`${summary}\n${stringify(input, { lineWidth: 0 })}Answer with --approve or --decline ${id}\n`),
    );
  if (pending.length === 0) console.log("Nothing is waiting.");
}
