import { inChange } from "../../core/store/change.ts";
import type { Verdict } from "../../core/wakes/wake-event.ts";
import { githubAddress } from "../../handlers/github/address.ts";
import { hearRemark, isAddressed } from "../../handlers/github/hear-remark.ts";
import { isBot } from "../../handlers/github/objects.ts";
import type { GitHubEvent } from "../../handlers/github/read-event.ts";
import { remarkKey } from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";
import { decline } from "./decline.ts";
import { ignored } from "./verdicts.ts";

/** Write access to a repository that no project has makes nobody a user, so a mention there is only told why not. */
export async function onStrayEvent(github: GitHub, repository: string, event: GitHubEvent): Promise<Verdict> {
  const { hub } = github;
  const reason = `No project has the repository ${repository}`;
  if (event.type !== "remark" || event.change !== "created") return ignored(reason);
  const { subject, remark } = event;
  const isAsked = !isBot(remark.author) && isAddressed(hearRemark(remark, hub.config.ROUSE_HANDLE), false);
  if (!isAsked || !(await github.canWrite(repository, remark.author.login))) return ignored(reason);
  const replyTo = githubAddress({ repository, number: subject.number }, remark.place?.topId);
  const request = { key: remarkKey(repository, remark), replyTo };
  return inChange(hub, (change) => decline(change, request, `${reason}. An admin can change that.`));
}
