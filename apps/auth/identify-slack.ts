import type { PlatformPerson } from "../../core/access/people.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { createSlackClient } from "../slack/client.ts";
import { createDirectory } from "../slack/directory.ts";
import { readSlackSettings } from "../slack/settings.ts";

/** The person's token says who they are, and the bot's says whether they are a full member of its workspace. */
export async function identifyOnSlack(hub: Hub, accessToken: string): Promise<PlatformPerson> {
  const settings = readSlackSettings(hub.env);
  if (!settings) throw new Refusal("CONFLICT", "Slack is not connected.");
  const client = createSlackClient(settings);
  const { sub } = await client.openid.connect.userInfo({ token: accessToken });
  if (!sub) throw new Refusal("UNAUTHORIZED", "Slack did not say who signed in.");
  return createDirectory(client, hub.config.ROUSE_HANDLE).person(sub);
}
