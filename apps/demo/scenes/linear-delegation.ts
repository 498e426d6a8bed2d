import { call } from "../../cli/hub-client.ts";
import type { LinearSimulator } from "../simulators/linear/simulator.ts";
import type { Session } from "../simulators/linear/workspace.ts";
import { callTool, runBash, type Script } from "../simulators/model/simulator.ts";
import { waitFor } from "../wait-for.ts";
import { narrate, type Scene } from "./scene.ts";

export const RECEIPT_REPOSITORY = { "receipt.sh": '#!/bin/bash\necho "Total: $1"\n' };

/** Asks a question, and with the answer opens a pull request. */
export const showCurrency: Script = [
  "Should the total read `EUR 12` or `12 EUR`?",
  callTool("edit_file", { path: "receipt.sh", oldText: "$1", newText: "$1 EUR" }),
  runBash("bash receipt.sh 12 && git switch -qc receipt-currency && git commit -qam 'Name the currency on receipts'"),
  callTool("open_pull_request", { title: "Name the currency on receipts", body: "The total now ends in EUR." }),
  ({ text }) =>
    text.includes("Total: 12 EUR") ? "A receipt now reads `Total: 12 EUR`." : "The receipt is still wrong.",
];

async function tellAnswer(linear: LinearSimulator, session: Session, index: number): Promise<string> {
  const { type, body } = await waitFor("an answer in Linear", () => linear.answers(session)[index]);
  narrate("Linear", `capy (${type}): ${body}`);
  return type;
}

export const linearScene: Scene = async ({ linear, github, model }, hub) => {
  const repository = await github.createRepository("acme/till", RECEIPT_REPOSITORY);
  await call(hub, "projects.create", { key: "TILL", repositories: [{ name: repository.name }], linearTeams: ["PAY"] });
  model.script("Receipts do not name the currency", showCurrency);

  const issue = linear.workspace.addIssue("PAY", "Receipts do not name the currency");
  narrate("Linear", `Demo Member delegates ${issue.identifier}, "${issue.title}" (${issue.state.name}), to capy`);
  const session = await linear.delegate(issue);
  narrate("Linear", `capy (thought): ${(await waitFor("the first activity", () => session.activities[0])).body}`);
  await tellAnswer(linear, session, 0);
  narrate("Linear", "Demo Member: After the amount.");
  await linear.prompt(session, "After the amount.");
  const ending = await tellAnswer(linear, session, 1);
  if (ending !== "response" || repository.pulls.length === 0) throw new Error("The delegation made no pull request.");
  const links = issue.attachments.map(({ title }) => title).join(", ");
  narrate("Linear", `${issue.identifier} is ${issue.state.name}, and links to: ${links}`);
};
