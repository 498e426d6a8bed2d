import { act, useAnswerSoon } from "../api/queries.ts";
import { Log } from "../text/log.tsx";
import { Button } from "../ui/button.tsx";

/** The lasting changes that the agent may not make by itself. */
export function Confirmations({ threadId }: { threadId: string }) {
  const { confirmations = [] } = useAnswerSoon("confirmations.list", { threadId }) ?? {};
  return confirmations
    .filter(({ state }) => state === "pending")
    .map(({ id: confirmationId, summary, input }) => (
      <div key={confirmationId} className="my-2 space-y-2 rounded-lg border border-warn/40 p-3">
        <p className="font-medium">{summary}</p>
        <Log text={JSON.stringify(input, null, 2)} />
        <div className="flex justify-end gap-2">
          <Button action={() => act("confirmations.decline", { confirmationId })}>Decline</Button>
          <Button look="primary" action={() => act("confirmations.approve", { confirmationId })}>
            Approve
          </Button>
        </div>
      </div>
    ));
}
