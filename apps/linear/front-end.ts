import type { Hub } from "../../core/hub.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { FrontEnd } from "../../core/wakes/front-end.ts";
import { noUseFor } from "../../core/wakes/wake-event.ts";
import { commentEvent, sessionEvent } from "../../handlers/linear/payloads.ts";
import { createLinearApi } from "./client.ts";
import type { LinearConnection } from "./connection.ts";
import { createDirectory } from "./directory.ts";
import { onComment } from "./on-comment.ts";
import { onSessionCreated, onSessionPrompted } from "./on-session.ts";
import { receiveFromLinear } from "./receive.ts";
import { sendToLinear } from "./send.ts";
import type { LinearSettings } from "./settings.ts";
import { createTokenSource } from "./tokens.ts";

function uploadsPrefix(apiUrl: string): string {
  const { origin } = new URL(apiUrl);
  return origin === "https://api.linear.app" ? "https://uploads.linear.app/" : `${origin}/uploads/`;
}

export function createLinearFrontEnd(hub: Hub, settings: LinearSettings): FrontEnd {
  const getToken =
    "LINEAR_ACCESS_TOKEN" in settings ? async () => settings.LINEAR_ACCESS_TOKEN : createTokenSource(hub, settings);
  const api = createLinearApi(settings.LINEAR_API_URL, getToken, hub.clock);
  const linear: LinearConnection = {
    hub,
    api,
    directory: createDirectory(api, hub.config.ROUSE_HANDLE),
    uploads: { prefix: uploadsPrefix(settings.LINEAR_API_URL), getToken },
  };
  return {
    platform: "linear",
    maxBodyBytes: 5 * 2 ** 20,
    receive: (body, headers) => ({ delivery: receiveFromLinear(settings.LINEAR_WEBHOOK_SECRET, body, headers) }),
    async handle({ event, body }) {
      if (event.startsWith("Comment.")) return onComment(linear, parseBody(commentEvent, body));
      if (event === "AgentSessionEvent.created") return onSessionCreated(linear, parseBody(sessionEvent, body));
      if (event === "AgentSessionEvent.prompted") return onSessionPrompted(linear, parseBody(sessionEvent, body));
      return noUseFor(event);
    },
    send: (sending) => sendToLinear(linear, sending),
  };
}
