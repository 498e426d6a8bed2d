import { z } from "zod";
import { count } from "../count-setting.ts";

/** The hub's settings for running it: hosts, storage, limits and upkeep. */
export const operatingSettings = {
  ROUSE_OBJECT_STORE: z
    .string()
    .regex(/^(\/|s3:\/\/[a-z0-9][\w.-]*(\/|$))/, "must be s3://BUCKET[/PREFIX], or the absolute path of a folder")
    .optional(),
  ROUSE_S3_ENDPOINT: z.url({ protocol: /^https?$/ }).optional(),
  ROUSE_S3_REGION: z.string().default("us-east-1"),
  ROUSE_S3_ACCESS_KEY_ID: z.string().optional(),
  ROUSE_S3_SECRET_ACCESS_KEY: z.string().optional(),
  ROUSE_HOST_LOST_SECONDS: z.coerce.number().min(1).default(10),
  ROUSE_DISK_RESERVE_MB: count.min(16).default(1024),
  ROUSE_API_CALLS_PER_MINUTE: count.default(30_000),
  ROUSE_DELIVERY_KEEP_DAYS: count.default(30),
  ROUSE_BASE_REFRESH_DAYS: z.coerce.number().int().min(0).default(7),
  ROUSE_BASE_ROOTFS: z.string().startsWith("/", "must be the absolute path of a tar file").optional(),
};
