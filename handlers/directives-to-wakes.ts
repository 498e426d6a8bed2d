import type { EditEvent, MessageEvent, PersonsAct, Target, WakeEvent } from "../core/wakes/wake-event.ts";
import type { Control, Directives } from "./directives.ts";

const SETTING = /(^|\s)(project=\w+|model=[\w-]+\/\S+|(machine|thread)=[\w-]+)/gi;
/** Words after these are a request. After the other controls they wait for the next turn. */
const ALSO_SPEAKS: Control[] = ["unmute", "status", "help"];

/** What a platform knows of a message besides what was typed. */
export interface Surroundings extends Pick<MessageEvent, "start" | "context" | "attachments"> {
  /** The agent's name, which is all that a bare mention says. */
  handle: string;
  /** Forwarded or attached text. It follows the typed words, and directs nothing. */
  appended?: string;
}

const joined = (text: string, appended = ""): string => [text, appended].filter(Boolean).join("\n\n");

/** What a person's message means, as events to wake with in order. An aside means none. */
export function toWakeEvents(read: Directives, act: PersonsAct, around: Surroundings): WakeEvent[] {
  const { control, merge, projectKey, threadCode, model, machineSize } = read;
  const { context, attachments, appended } = around;
  if (read.isAside) return [];
  if (merge && !appended && !attachments?.length) {
    const { repository, number } = merge;
    return [{ type: "merge", ...act, pullRequest: number ? { repository, number } : undefined }];
  }
  const text = joined(read.text, appended);
  if (control === "stop") return [{ type: "stop", ...act, text }];
  const saysSomething = Boolean(text || attachments?.length);
  if (control && !(saysSomething && ALSO_SPEAKS.includes(control)))
    return [{ type: "control", ...act, action: control, text }];

  const title = read.text.replace(SETTING, "").trim() || around.start?.earlier?.[0]?.text || attachments?.[0]?.name;
  const message: MessageEvent = {
    type: "message",
    ...act,
    text: saysSomething || read.isNew ? text : `@${around.handle}`,
    mode: read.mode ?? (control ? "steer" : "interrupt"),
    start: around.start && {
      title,
      ...around.start,
      projectKey: projectKey ?? around.start.projectKey,
      threadCode,
      model,
      machineSize,
    },
    context,
    attachments,
    startsAfresh: read.isNew,
    hint: read.hint,
  };
  if (!control) return [message];
  const ahead = { ...act, key: `${act.key}:${control}`, messageRef: undefined };
  return [{ type: "control", ...ahead, action: control, text: "" }, message];
}

/** An edit gives no commands. One that makes an aside of the message withdraws it, like a deletion (no `read`). */
export function toEditEvent(read: Directives | undefined, key: string, target: Target, appended = ""): EditEvent {
  const text = read && !read.isAside ? joined(read.text, appended) : undefined;
  return { type: "edit", key, target, text, mode: read?.mode };
}
