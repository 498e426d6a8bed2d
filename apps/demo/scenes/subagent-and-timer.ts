import { followTurn } from "../../cli/follow-turn.ts";
import { call } from "../../cli/hub-client.ts";
import { createThreadPrinter } from "../../cli/print-thread.ts";
import { callTool, runBash } from "../simulators/model/simulator.ts";
import { narrate, type Scene } from "./scene.ts";

const TASK = "Have the TODOs counted, and look at the clock again in three seconds.";
const BRIEF = "Count the TODO comments in this checkout.";

export const subagentAndTimerScene: Scene = async ({ github, model }, hub) => {
  const files = { "cart.js": "// TODO: discounts\n// TODO: taxes\n", "pay.js": "// TODO: refunds\n" };
  const { name } = await github.createRepository("acme/cart", files);
  await call(hub, "projects.create", { key: "CART", repositories: [{ name }] });
  const waitWasShown = Promise.withResolvers<void>();
  model.script(BRIEF, [
    runBash("rg TODO . | wc -l"),
    ({ latest }) => waitWasShown.promise.then(() => `There are ${Number.parseInt(latest, 10)} TODO comments.`),
  ]);
  model.script(TASK, ({ step, latest, text }) => {
    if (step === 0)
      return {
        calls: [
          { name: "start_subagent", input: { prompt: BRIEF } },
          { name: "set_timer", input: { seconds: 3, note: "look at the clock" } },
        ],
      };
    if (latest.includes("gone off")) return callTool("bash", { command: "date +%T" });
    // The report and the time may come in either order, or together.
    const reports = text.match(/There are \d+ TODO comments\./g) ?? [];
    const time = /^\d\d:\d\d:\d\d$/m.exec(latest)?.[0];
    const news = [reports.length === 1 && reports[0], time && `It is ${time}.`];
    return news.filter(Boolean).join(" ") || "Both are under way.";
  });

  narrate("API", `Admin: ${TASK}`);
  const { code: threadId } = await call(hub, "threads.dispatch", { projectId: "CART", text: TASK });
  const print = createThreadPrinter();
  for (let seen = 0; ; ) {
    await followTurn(hub, threadId, seen, (event) => {
      print(event);
      if (event.type !== "text") seen = event.seq;
    });
    const { status, waitingOn, lastSeq } = await call(hub, "threads.inspect", { threadId });
    narrate("Rouse", [`${threadId} is ${status}.`, ...waitingOn.map(({ label }) => label)].join("\n  "));
    if (status === "waiting") waitWasShown.resolve();
    if (status === "failed") throw new Error("The demo's turn did not finish.");
    if (status === "idle" && lastSeq === seen) return;
  }
};
