import { z } from "zod";
import { count } from "../count-setting.ts";

/** The hub's settings for machines, workspace images and tool caches. */
export const environmentSettings = {
  ROUSE_MACHINE_KEEP_DAYS: count.default(14),
  ROUSE_TOOL_CACHE_MAX_MB: count.default(5000),
  ROUSE_PACKAGE_CHANNEL: z.string().default("conda-forge"),
  ROUSE_ADVISORIES: z.string().optional(),
};
