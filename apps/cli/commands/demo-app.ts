import { spawn } from "node:child_process";
import { createSignInLink } from "../../../core/access/sign-in-links.ts";
import { FIRST_ADMIN_ID } from "../../../core/access/tokens.ts";
import type { Hub } from "../../../core/hub.ts";
import { openPlayground } from "../../demo/playground.ts";
import type { Stage } from "../../demo/stage.ts";

export async function openDemoApp(stage: Stage, hub: Hub): Promise<void> {
  await openPlayground(stage, hub);
  const { path } = await createSignInLink(hub, FIRST_ADMIN_ID);
  const link = hub.url + path.replace("#", "?next=/playground#");
  console.log(
    `\nThe app has these threads, and a playground where you type as a user of each platform:\n  ${link}\nCtrl-C ends the demo.`,
  );
  // Where there is no desktop, the printed link will do.
  if (process.stdout.isTTY)
    spawn("xdg-open", [link], { stdio: "ignore", detached: true })
      .on("error", () => {})
      .unref();
}
