import { type Command, Option } from "commander";
import { USUAL_FILE } from "./env-files.ts";

const setup = () => import("./env-setup.ts");
const variables = () => import("./env-variables.ts");

export function addEnvCommand(program: Command): void {
  const env = program.command("env").description("edit a project's setup and variables");
  const add = (name: string, description: string) =>
    env
      .command(name)
      .description(description)
      .option("--project <key>", `unset: the one in ${USUAL_FILE}, else the only or the default one`);
  const placed = (command: Command) =>
    command
      .addOption(new Option("--scope <scope>", "whose it is").choices(["shared", "personal", "thread"]))
      .option("--thread <code>");
  const marked = (command: Command) =>
    placed(command)
      .option("--plain", "not a secret: do not mask it")
      .option("--setup-only", "keep it from the agent's shell");

  add("pull", "write the setup to a file; - prints it")
    .argument("[file]", "", USUAL_FILE)
    .option("--force", "overwrite changes that have not been pushed")
    .action(async (file, options) => (await setup()).pull(file, options));
  add("push", "save a file as the setup's next version")
    .argument("[file]", "", USUAL_FILE)
    .action(async (file, options) => (await setup()).push(file, options));
  add("history", "print the setup's versions, with their changes").action(async (options) =>
    (await setup()).history(options),
  );
  add("restore <version>", "save an earlier version again").action(async (version, options) =>
    (await setup()).restore(version, options),
  );
  env
    .command("confirm <thread>")
    .description("show the changes that a thread's agent waits to have confirmed")
    .addOption(new Option("--approve <id>").conflicts("decline"))
    .option("--decline <id>")
    .action(async (thread, options) => (await import("./env-confirm.ts")).confirm(thread, options));

  add("list", "list the variables, without their values")
    .option("--thread <code>")
    .action(async (options) => (await variables()).list(options));
  marked(add("set <name>", "set a variable to what standard input holds")).action(async (name, options) =>
    (await variables()).set(name, options),
  );
  placed(add("unset <name>", "delete a variable")).action(async (name, options) =>
    (await variables()).unset(name, options),
  );
  marked(add("import", "set the variables of a .env file; - reads standard input"))
    .argument("[file]", "", ".env")
    .action(async (file, options) => (await variables()).importFile(file, options));
}
