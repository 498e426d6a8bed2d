import type { WebClient } from "@slack/web-api";
import type { Hub } from "../../core/hub.ts";
import type { Intake } from "../../core/wakes/intake.ts";
import type { SlackDirectory } from "./directory.ts";
import type { SlackSettings } from "./settings.ts";

export interface SlackConnection {
  hub: Hub;
  settings: SlackSettings;
  client: WebClient;
  directory: SlackDirectory;
  /** For deliveries that come by some other way than the webhook. */
  store: Intake;
}
