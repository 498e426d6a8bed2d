import { markAsData } from "../agent/mark-as-data.ts";
import type { ImageState } from "../images/image-state.ts";
import type { MountedImage } from "../images/mounted-image.ts";
import { PACKAGES_PATH } from "../machines/driver.ts";
import type { Project } from "../projects/tables.ts";
import { serviceVariables } from "../services/known-services.ts";
import type { Thread } from "../threads/tables.ts";
import { fromHome } from "../tool-caches/paths.ts";
import type { MachinePlan } from "./machine-plan.ts";
import type { Setup } from "./setup.ts";

const SHOWN_SCRIPT_CHARACTERS = 200;

function describeCommands(project: Project, setup: Setup): string | undefined {
  const lines = project.repositories.flatMap((repository) =>
    Object.entries(setup.repositories[repository.name]?.commands ?? {}).map(
      ([name, script]) =>
        `- ${name}, in ${repository.name}: ${JSON.stringify(script.trim().slice(0, SHOWN_SCRIPT_CHARACTERS))}`,
    ),
  );
  return lines.length > 0 ? `Run the project's commands by name, with run_command:\n${lines.join("\n")}` : undefined;
}

function describeImage(image: MountedImage | null): string | undefined {
  if (!image) return undefined;
  const services = image.services.map(
    (service) =>
      `${service.name} is running on port ${service.port}; see ${Object.keys(serviceVariables([service])).join(", ")}.`,
  );
  return [`On PATH, read-only in ${PACKAGES_PATH}: ${image.summary.join(", ") || "nothing"}.`, ...services].join("\n");
}

function describeFailedImage({ current, latest }: ImageState): string | undefined {
  if (latest?.status !== "failed") return undefined;
  const had = new Set([
    ...(current?.packages ?? []),
    ...(current?.services ?? []).map(({ name }) => `the ${name} service`),
  ]);
  const wanted = [...latest.packages, ...latest.services.map(({ name }) => `the ${name} service`)];
  const missing = wanted.filter((name) => !had.has(name));
  if (missing.length === 0) return undefined;
  const cause = markAsData("image build", null, latest.error ?? "");
  return `The project's newest workspace image failed to build, so these are missing: ${missing.join(", ")}. Install what you need of them yourself. The cause:\n${cause}`;
}

function describeCaches(thread: Thread, { toolCachePaths }: Project, { caches }: MachinePlan): string | undefined {
  if (thread.trust !== "ordinary" || toolCachePaths.length === 0) return undefined;
  const restored = caches.map(({ path }) => fromHome(path)).join(", ") || "none";
  return `Tool caches, under home. Restored from earlier threads: ${restored}. Kept for later threads: ${toolCachePaths.join(", ")}.`;
}

/** Changes only when the project's environment does, so that the provider's cache keeps serving the prompt. */
export function environmentPrompt(
  thread: Thread,
  project: Project,
  setup: Setup,
  plan: MachinePlan,
  images: ImageState,
): string[] {
  const parts = [
    describeCommands(project, setup),
    describeImage(plan.image),
    describeFailedImage(images),
    describeCaches(thread, project, plan),
  ].filter(Boolean);
  return parts.length > 0 ? [`# The project's environment\n${parts.join("\n")}`] : [];
}
