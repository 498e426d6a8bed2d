import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { operation } from "../api/operation.ts";
import { linearManifestUrl } from "./manifest.ts";
import type { InstallableFrontEnd } from "./platform.ts";

const httpUrl = z.url({ protocol: /^https?$/ }).max(1000);
const appUrl = httpUrl
  .optional()
  .describe("Where your browser reaches the hub. Unset: ROUSE_URL, else where it listens");
const link = z.object({ url: z.string() });

export const linearOperations = {
  "linear.manifest": operation("admin", "Give the link to Linear's form for a new app, filled in for this hub")
    .input(z.strictObject({ appUrl, publicUrl: httpUrl.optional().describe("Where Linear reaches /webhooks") }))
    .output(link)
    .handler(({ input: { appUrl, publicUrl }, context: { hub } }) => ({
      url: linearManifestUrl({ name: hub.config.ROUSE_HANDLE, appUrl: appUrl ?? hub.appUrl(), publicUrl }),
    })),

  "linear.authorize": operation("admin", "Give the one-time link at which a Linear admin installs the app")
    .input(z.strictObject({ appUrl }))
    .output(link)
    .handler(async ({ input, context: { hub } }) => {
      const frontEnd: InstallableFrontEnd | undefined = hub.frontEnds.get("linear");
      if (!frontEnd?.beginInstall)
        throw new Refusal(
          "CONFLICT",
          "Set LINEAR_CLIENT_ID and LINEAR_CLIENT_SECRET, and no LINEAR_ACCESS_TOKEN, first.",
        );
      return { url: await frontEnd.beginInstall(input.appUrl ?? hub.appUrl()) };
    }),
};
