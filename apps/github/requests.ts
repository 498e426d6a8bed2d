import { findCommander } from "../../core/access/people.ts";
import type { User } from "../../core/access/tables.ts";
import { pointAtBranch } from "../../core/git/branch-claims.ts";
import type { SeenPull } from "../../core/git/code-host.ts";
import { isOpenTo } from "../../core/projects/find-project.ts";
import type { Project } from "../../core/projects/tables.ts";
import { spelledIn } from "../../core/pull-requests/find-projects.ts";
import { grantMerge } from "../../core/pull-requests/grant-merge.ts";
import { adoptPull } from "../../core/pull-requests/ownership.ts";
import { startReview } from "../../core/pull-requests/start-review.ts";
import type { Change } from "../../core/store/change.ts";
import { lockThread } from "../../core/threads/update-thread.ts";
import { answerWithoutThread } from "../../core/wakes/controls.ts";
import { linkConversation } from "../../core/wakes/conversations.ts";
import { wakeWithin } from "../../core/wakes/wake.ts";
import { type PersonsAct, toMicros, type WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toWakeEvents } from "../../handlers/directives-to-wakes.ts";
import { githubAddress, PLATFORM } from "../../handlers/github/address.ts";
import { type Heard, toPerson } from "../../handlers/github/hear-remark.ts";
import { remarkKey } from "../../handlers/github/remarks.ts";
import { claimAnswer, decline } from "./decline.ts";
import { readPull } from "./read-pull.ts";
import { type Background, isPushable, readBeforeRequest, toContext, toStart } from "./request-context.ts";
import type { Venue } from "./venue.ts";
import { ignored } from "./verdicts.ts";

/** One writer's request, with all that had to be asked of GitHub for it. */
interface Request extends Venue {
  heard: Heard;
  act: PersonsAct & Required<Pick<PersonsAct, "replyTo">>;
  user: User;
  pull: SeenPull | undefined;
  background: Background;
}

function chooseProject({ projects, user, heard, name }: Request): Project | string {
  const named = heard.directives.projectKey?.toUpperCase();
  const project = projects.find((one) => isOpenTo(one, user) && one.key === (named ?? one.key));
  return (
    project ??
    `No project${named ? ` ${named}` : ""} that is open to you has the repository ${name.repository}. An admin can change that.`
  );
}

/** Sends a message or a command to the thread that listens here, or starts one, which then owns the pull request. */
async function speak(change: Change, request: Request, project: Project | undefined): Promise<WakeOutcome> {
  const { github, heard, act, pull, name, owned, background } = request;
  const repository = (project && spelledIn(project, name.repository)) ?? owned?.repository ?? name.repository;
  const isNew = !request.threadId || heard.directives.isNew;
  const events = toWakeEvents(heard.directives, act, {
    handle: github.hub.config.ROUSE_HANDLE,
    start: { ...toStart(request, pull, repository), projectKey: project?.id },
    context: toContext(request, heard.remark, pull, background, isNew, act.sentAtMicros),
  });
  let outcome: WakeOutcome = ignored("An aside");
  for (const event of events) {
    if (event.type === "merge") event.pullRequest ??= pull && { repository, number: pull.number };
    outcome = await wakeWithin(change, event);
  }
  const { thread, decision } = outcome;
  if (!pull || !thread || !events.some(({ type }) => type === "message") || decision === "ignore") return outcome;
  // A thread that holds secrets may have been joined to this conversation, and must not be handed an outsider's code.
  if (pull.isFork && thread.trust === "ordinary") return outcome;
  if (thread.id !== owned?.threadId) await adoptPull(change, thread, { ...pull, repository }, "asked");
  if (isPushable(pull)) await pointAtBranch(change.tx, thread.id, repository, pull.head);
  return outcome;
}

async function make(change: Change, request: Request): Promise<WakeOutcome> {
  const { heard, act, user, pull, subject, threadId } = request;
  const { merge, control, text } = heard.directives;
  const project = chooseProject(request);
  const isReview = pull !== undefined && heard.reviewFocus !== undefined;
  if (threadId && !isReview) return speak(change, request, undefined);
  if (typeof project === "string") {
    // Words after a command are a request, which would start a thread in a project that lacks this repository.
    const isOnlyCommand = control !== undefined && !isReview && (control === "link" || !text);
    return isOnlyCommand ? speak(change, request, undefined) : decline(change, act, project);
  }
  if (isReview) {
    const asked = { key: act.key, pull, description: subject.description.body, asked: heard.reviewFocus };
    const outcome = await startReview(change, { ...asked, projectId: project.id, userId: user.id });
    if (outcome.decision === "ignore") return decline(change, act, `${outcome.reason}.`);
    await claimAnswer(change, act.key);
    return outcome;
  }
  if (!merge) return speak(change, request, project);
  if (!pull || (merge.number ?? pull.number) !== pull.number || !namesRepository(merge.repository, pull.repository))
    return decline(change, act, "No thread listens here, so send `!merge` on the pull request itself.");

  return grantMerge(change, request.name, user, { type: "merge", ...act });
}

/** Answers a command from someone to whom the thread that listens here is closed. */
async function answerShutOut(change: Change, { heard, act, user }: Request): Promise<WakeOutcome> {
  const { control: action, text } = heard.directives;
  if (action !== "help" && action !== "link")
    return decline(change, act, "The thread that listens here is private, and takes no commands from outside.");
  return (await claimAnswer(change, act.key))
    ? answerWithoutThread(change, { type: "control", ...act, action, text }, user)
    : ignored("The command has been answered");
}

const isForThread = ({ reviewFocus, directives }: Heard): boolean => reviewFocus === undefined && !directives.merge;
const isCommand = ({ directives }: Heard): boolean => directives.control !== undefined || directives.isNew;

const namesRepository = (typed: string | undefined, name: string): boolean =>
  !typed || `/${name}`.toLowerCase().endsWith(`/${typed.toLowerCase()}`);

/** Asks GitHub what one writer's requests need, and gives the function that makes them, which must not wait on GitHub. */
export async function prepareRequests(venue: Venue, requests: Heard[]) {
  const { github, name, subject, threadId, conversation } = venue;
  const [first] = requests;
  const needsBackground = requests.some(
    ({ directives, reviewFocus }) => !directives.merge && directives.control !== "stop" && reviewFocus === undefined,
  );
  const [profile, pull, background] = await Promise.all([
    first && github.profile(name.repository, String(first.remark.author.id)),
    first && subject.isPull ? readPull(github, name) : undefined,
    first && needsBackground ? readBeforeRequest(venue, first.remark) : { writers: [], leftOut: 0 },
  ]);
  return async (change: Change): Promise<{ outcomes: WakeOutcome[]; declined: Heard[] }> => {
    if (!first) return { outcomes: [], declined: [] };
    const person = toPerson(first.remark.author, profile);
    const user = await findCommander(change, person);
    if (!user) return { outcomes: [ignored(`${person.name} is suspended`)], declined: [] };
    const listener = threadId ? await lockThread(change.tx, threadId) : undefined;
    // Speaking in its conversation would open a private thread to the speaker.
    const isShutOut = Boolean(listener?.participants && !listener.participants.includes(user.id));
    if (listener && !isShutOut && conversation?.threadId !== listener.id)
      await linkConversation(change, githubAddress(name), listener.id);

    const declined = requests.filter((heard) => isShutOut && isForThread(heard) && !isCommand(heard));
    const outcomes: WakeOutcome[] = [];
    for (const heard of requests.filter((one) => !declined.includes(one))) {
      const { remark } = heard;
      const act = {
        key: remarkKey(name.repository, remark),
        target: { conversation: githubAddress(name) },
        source: PLATFORM,
        author: { person },
        sentAtMicros: toMicros(remark.createdAt ?? venue.at),
        // A turn has one answer, which each inline thread would get whole.
        replyTo: githubAddress(name, requests.length > 1 ? undefined : remark.place?.topId),
      };
      const answer = isShutOut && isForThread(heard) ? answerShutOut : make;
      outcomes.push(
        await answer(change, {
          ...venue,
          threadId: isShutOut ? undefined : threadId,
          heard,
          act,
          user,
          pull,
          background,
        }),
      );
    }
    return { outcomes, declined };
  };
}
