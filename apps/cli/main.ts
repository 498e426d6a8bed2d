import { Command, Option } from "commander";
import { describeError } from "../../core/errors.ts";
import { addEnvCommand } from "./commands/env.ts";
import { addThreadsCommand } from "./commands/threads.ts";

// Each command loads its own code, so that the small ones start at once.
const program = new Command("rouse").description("A self-hosted hub for background coding agents");

program
  .command("serve")
  .description("run the hub in the foreground")
  .addOption(
    new Option("--role <role>", "web takes webhooks and API calls; worker runs turns")
      .choices(["all", "web", "worker"])
      .default("all"),
  )
  .action(async (options) => (await import("./commands/serve.ts")).serve(options));

program
  .command("demo")
  .description("play the main job against simulated platforms")
  .option("--model <provider/model>", "use a real model, with your key, in place of the scripted one")
  .option("--app", "keep the app open after the story (the default in a terminal)")
  .option("--no-app", "end after the story")
  .action(async (options) => (await import("./commands/demo.ts")).demo(options));

program
  .command("run")
  .description("start a thread and stream it")
  .argument("<task>")
  .option("--project <key>")
  .option("--computer <id>", "work in a folder that rouse connect is offering")
  .option("--model <provider/model>")
  .action(async (task, options) => (await import("./commands/run.ts")).run(task, options));

program
  .command("invoke")
  .description("call one operation and print its JSON")
  .argument("<operation>")
  .option("--input <JSON|@FILE|->")
  .action(async (operation, options) => (await import("./commands/invoke.ts")).invoke(operation, options));

program
  .command("connect")
  .description("offer the current folder as a machine for your own threads")
  .option("--name <name>", "what to call this computer (its host name)")
  .action(async (options) => (await import("./commands/connect.ts")).connect(options));

addThreadsCommand(program);
addEnvCommand(program);

program
  .command("sign-in")
  .description("print a one-time link that signs you in to the app")
  .action(async () => (await import("./commands/serve-sign-in.ts")).signIn());

program
  .command("setup")
  .description("install what the hub needs and this host lacks")
  .action(async () => {
    await (await import("./setup/set-up.ts")).setUp(process.env, true);
    await (await import("../../bin/client-build.mjs"))
      .buildClient()
      .catch((error) => console.error(`Commands will start more slowly, from their sources: ${describeError(error)}`));
    await (await import("../../bin/web-build.mjs")).buildWebApp();
  });

program
  .command("backup")
  .description("save the database, attachments and checkpoints to a file")
  .argument("[file]")
  .option("--no-secrets", "leave out the generated secret key and token")
  .action(async (file, options) => (await import("./commands/backup.ts")).backup(file, options));

program
  .command("restore")
  .description("load a backup into a stopped hub")
  .argument("<file>")
  .option("--replace", "replace the hub that the database holds")
  .action(async (file, options) => (await import("./commands/restore.ts")).restore(file, options));

program
  .command("rotate-key")
  .description("encrypt the stored secrets with a new key")
  .action(async () => (await import("./commands/rotate-key.ts")).rotateSecretKey());

program
  .command("reset-credentials")
  .description("go on without a secret key that is lost")
  .action(async () =>
    console.log(await (await import("./services/reset-credentials.ts")).resetCredentials(process.env)),
  );

program
  .command("doctor")
  .description("check every dependency and credential")
  .action(async () => (await import("./commands/doctor.ts")).doctor());

/** Idle connections of the platforms' SDKs would otherwise keep a stopped hub alive. A slow reader is waited for. */
function exitSoon(): void {
  setInterval(() => process.stdout.writableLength === 0 && process.exit(), 1000).unref();
}

program
  .parseAsync()
  .catch((error) => {
    console.error(`rouse: ${describeError(error)}`);
    process.exitCode = 1;
  })
  .finally(exitSoon);
