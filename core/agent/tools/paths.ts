import { z } from "zod";
import { resolvePath } from "../../machines/files.ts";
import { checkoutPath, pickRepository } from "../../projects/repositories.ts";
import type { Project } from "../../projects/tables.ts";
import { repositoryField, type ToolContext } from "../tool.ts";

/** Where a command starts, and what a relative path is relative to. */
export function startDirectory(project: Project, repository: string | undefined): string {
  return repository || project.repositories.length === 1
    ? checkoutPath(pickRepository(project, repository))
    : "/workspace";
}

export const pathFields = {
  path: z.string().min(1).describe("Absolute, or relative to the checkout"),
  repository: repositoryField,
};

export function toolPath(context: ToolContext, input: { path: string; repository?: string }): string {
  return resolvePath(startDirectory(context.project, input.repository), input.path);
}
