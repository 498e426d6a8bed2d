import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { gate } from "./world.ts";

/** Ways of talking to a world through Slack, in a project that is made on first use. */
export function useSlack(world) {
  let usual = null;
  const project = () => {
    usual ??= world.project({ repositories: [] });
    return usual;
  };
  const sql = (...query) => world.hub.db.$client(...query);

  async function ask(script, { text = "", ...utterance } = {}) {
    const cue = world.cue(script);
    const channel = utterance.thread?.channel ?? (await project()).channel;
    const mention = await world.slack.say({ channel, ...utterance, text: `${MENTION} ${text} ${cue}` });
    return { cue, mention };
  }

  /** Waits until every delivery has been handled, and all that it set off has been sent. */
  const drained = () =>
    waitFor("deliveries and the outbox to drain", async () => {
      const rows = await sql`select 1 from deliveries where state = 'pending' union all
        select 1 from outbox where state = 'pending'`;
      return rows.length === 0;
    });

  return {
    project,
    ask,
    drained,
    sql,
    /** Starts a thread whose first model call is held until `open`. Later calls answer "Noted.". */
    async askAndHold(utterance, answer = "Done.") {
      const held = gate(answer);
      let calls = 0;
      const asked = await ask((request) => (calls++ === 0 ? held.step(request) : "Noted."), utterance);
      return { ...asked, request: await held.reached, open: held.open };
    },
    /** The same as `drained`, and every turn has ended. */
    async quiet() {
      await drained();
      await waitFor(
        "turns to end",
        async () => (await sql`select 1 from threads where is_due or open_turn is not null`).length === 0,
      );
      await drained();
    },
    async threadOf({ channel, ts, thread_ts = ts }) {
      const [thread] = await sql`select t.* from threads t join conversations c on c.thread_id = t.id
        where c.key = ${`slack:${channel}:${thread_ts}`}`;
      return thread;
    },
  };
}

/** All that a status message or a card shows, with its buttons in brackets. */
export function shownBy(message) {
  const textOf = (node) => (node.type === "button" ? `[${node.text.text}]` : (node.text?.text ?? node.text));
  return (message?.blocks ?? []).flatMap((block) => (block.elements ?? [block]).map(textOf)).join("\n");
}
