import { os } from "@orpc/server";
import { z } from "zod";
import type { User } from "../../core/access/tables.ts";
import { auditDetails, isAudited } from "../../core/audit/audited.ts";
import { recordAudit } from "../../core/audit/record-audit.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { Thread } from "../../core/threads/tables.ts";

export interface Caller {
  hub: Hub;
  user: User;
  /** Set when an agent calls, for a person who asked it. */
  thread?: Thread;
}

/** Starts the definition of an operation. One that is open to members still shows each only what is open to them. */
export function operation(access: "member" | "admin", summary: string) {
  return os
    .$context<Caller>()
    .$meta({ access })
    .route({ method: "POST", summary, description: access === "admin" ? "Admins only" : undefined })
    .use(async ({ context, path, next }, input) => {
      if (access === "admin" && context.user.role !== "admin")
        throw new Refusal("FORBIDDEN", "Only an admin may do this.");
      const result = await next();
      const name = path.join(".") || summary;
      const details = { ...auditDetails(input), byAgent: context.thread?.code };
      if (isAudited(name)) await recordAudit(context, context.user, name, details);
      return result;
    });
}

export const projectId = z.string().trim().min(1).describe("A project's id or key");
export const threadId = z.string().trim().min(1).describe("A thread's id or code");
export const done = z.object({});
