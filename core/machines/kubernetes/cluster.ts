import { CoreV1Api, KubeConfig, NetworkingV1Api } from "@kubernetes/client-node";
import type { Environment } from "../../config.ts";
import { Refusal } from "../../errors.ts";

export interface Cluster {
  config: KubeConfig;
  namespace: string;
  core: CoreV1Api;
  networking: NetworkingV1Api;
}

/** Never ~/.kube/config: whichever cluster a person last looked at is no place to start machines. */
export function connectCluster(env: Environment, namespace: string): Cluster {
  const config = new KubeConfig();
  if (env.KUBECONFIG) config.loadFromFile(env.KUBECONFIG);
  else if (env.KUBERNETES_SERVICE_HOST) config.loadFromCluster();
  else throw new Refusal("BAD_REQUEST", "The kubernetes driver needs KUBECONFIG, or a hub that runs in the cluster.");
  return {
    config,
    namespace,
    core: config.makeApiClient(CoreV1Api),
    networking: config.makeApiClient(NetworkingV1Api),
  };
}

export const NOT_FOUND = 404;
export const CONFLICT = 409;

/** The answer, or nothing if its status is the tolerated one. An error keeps the API server's message, and no headers. */
export async function ask<Answer>(request: Promise<Answer>, tolerated?: number): Promise<Answer | undefined> {
  try {
    return await request;
  } catch (error) {
    const { code, body } = error as { code?: unknown; body?: unknown };
    if (typeof code !== "number") throw error;
    if (code === tolerated) return undefined;
    const said = typeof body === "string" && body.startsWith("{") ? JSON.parse(body).message : body;
    throw new Error(`Kubernetes answered ${code}: ${said}`);
  }
}
