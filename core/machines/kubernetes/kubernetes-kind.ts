import type { Environment } from "../../config.ts";
import { describeError } from "../../errors.ts";
import type { DriverKind } from "../containers/driver-kind.ts";
import type { DriverSettings } from "../containers/settings.ts";
import { ask, connectCluster } from "./cluster.ts";
import { createKubernetesDriver } from "./kubernetes-driver.ts";

export function kubernetesKind(settings: DriverSettings, env: Environment): DriverKind {
  const namespace = settings.ROUSE_KUBERNETES_NAMESPACE;
  return {
    async findFault() {
      if (!settings.ROUSE_KUBERNETES_IMAGE)
        return "Set ROUSE_KUBERNETES_IMAGE to the image of machines (see docs/drivers.md).";
      try {
        await ask(connectCluster(env, namespace).core.listNamespacedPersistentVolumeClaim({ namespace, limit: 1 }));
        return undefined;
      } catch (error) {
        return `The namespace ${namespace} cannot be used; check KUBECONFIG and ROUSE_KUBERNETES_NAMESPACE (${describeError(error)})`;
      }
    },
    // The operator builds the image, and nodes pull it.
    ensureImage: async () => {},
    open: (places) => createKubernetesDriver(connectCluster(env, namespace), settings, places),
  };
}
