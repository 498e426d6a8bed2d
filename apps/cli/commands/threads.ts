import { type Command, InvalidArgumentError, Option } from "commander";

const actions = () => import("./threads-actions.ts");

function count(given: string): number {
  if (!/^\d{1,9}$/.test(given)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(given);
}

export function addThreadsCommand(program: Command): void {
  const threads = program.command("threads").description("list, show, follow, message and stop threads");
  const add = (name: string, description: string, isDefault = false) =>
    threads.command(name, { isDefault }).description(description).option("--json", "print JSON");

  add("list", "list threads", true)
    .option("--project <key>")
    .option("--archived", "list the archived ones")
    .option("--limit <count>", "how many", count, 30)
    .action(async (options) => (await actions()).list(options));
  add("show <code>", "print a thread's state and transcript").action(async (code, options) =>
    (await actions()).show(code, options),
  );
  add("follow <code>", "stream a thread until it has nothing left to do")
    .option("--after <seq>", "skip the transcript up to this entry", count, 0)
    .action(async (code, options) => (await actions()).follow(code, options));
  add("message <code> <text>", "write to a thread; - reads the text from standard input")
    .addOption(
      new Option("--delivery <mode>", "when the agent reads it")
        .choices(["steer", "queue", "interrupt"])
        .default("steer"),
    )
    .action(async (code, text, options) => (await actions()).message(code, text, options));
  add("stop <code>", "end a thread's turn").action(async (code, options) => (await actions()).stop(code, options));
}
