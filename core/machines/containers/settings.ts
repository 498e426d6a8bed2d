import { z } from "zod";

export const DRIVER_NAMES = ["local", "docker", "kubernetes"] as const;
export type DriverName = (typeof DRIVER_NAMES)[number];

const kubernetesName = z.string().regex(/^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/, "must be a Kubernetes name");
const imageName = z.string().regex(/^\w[\w./:@-]*$/, "must be an image's name");
const jsonObject = z
  .string()
  .transform((text): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  })
  .pipe(z.record(z.string(), z.unknown(), "must be a JSON object"));

export const driverSettings = {
  ROUSE_MACHINES: z.enum(DRIVER_NAMES).optional(),
  ROUSE_DOCKER_FROM: imageName.default("docker.io/library/debian:bookworm-slim"),
  ROUSE_KUBERNETES_IMAGE: imageName.optional(),
  ROUSE_KUBERNETES_NAMESPACE: kubernetesName.default("rouse-machines"),
  ROUSE_KUBERNETES_STORAGE_CLASS: kubernetesName.optional(),
  ROUSE_KUBERNETES_RUNTIME_CLASS: kubernetesName.optional(),
  ROUSE_KUBERNETES_FIREWALL: z.enum(["both", "policy"]).default("both"),
  ROUSE_KUBERNETES_RESERVE: z.coerce.number().min(0).max(1).default(0.25),
  ROUSE_KUBERNETES_POD_SPEC: jsonObject.default({}),
};

export type DriverSettings = z.infer<z.ZodObject<typeof driverSettings>> & { ROUSE_ALLOWED_RANGES: string[] };
