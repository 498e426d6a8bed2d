import { z } from "zod";
import { resolvePath } from "../../machines/files.ts";
import { checkoutPath, pickRepository } from "../../projects/repositories.ts";
import { repositoryField, type ToolContext } from "../tool.ts";

/** Where a command starts, and what a relative path is relative to. */
export function startDirectory({ project, folder }: ToolContext, repository: string | undefined): string {
  if (folder) return folder;
  return repository || project.repositories.length === 1
    ? checkoutPath(pickRepository(project, repository))
    : "/workspace";
}

export const pathFields = {
  path: z.string().min(1).describe("Absolute, or relative to the checkout"),
  repository: repositoryField,
};

export function toolPath(context: ToolContext, input: { path: string; repository?: string }): string {
  // Only a person's computer knows where their home is.
  if (context.folder && /^~(\/|$)/.test(input.path)) return `~/${input.path.slice(2)}`;
  return resolvePath(startDirectory(context, input.repository), input.path);
}
