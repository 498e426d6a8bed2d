import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runProgram } from "../../core/run-program.ts";
import { ENGINE, openDriver, startOne } from "./engine.ts";

const asAdmin = (argv, input = "") =>
  runProgram(argv, { env: { ...process.env, KUBECONFIG: process.env.ADMIN_KUBECONFIG }, input });
const get = async (...what) =>
  JSON.parse(await asAdmin(["kubectl", "get", "--namespace=rouse-machines", "--output=json", ...what]));

describe.runIf(ENGINE === "kubernetes")("in a cluster", () => {
  test("a pod has its runtime class and additions, no token, and a policy that selects it", async () => {
    const runtimeClass = {
      apiVersion: "node.k8s.io/v1",
      kind: "RuntimeClass",
      metadata: { name: "other" },
      handler: "runc",
    };
    await asAdmin(["kubectl", "apply", "--filename=-"], JSON.stringify(runtimeClass));
    const nodeSelector = { "kubernetes.io/os": "linux" };
    const driver = await openDriver({
      ROUSE_KUBERNETES_RUNTIME_CLASS: "other",
      ROUSE_KUBERNETES_POD_SPEC: JSON.stringify({ nodeSelector, automountServiceAccountToken: true }),
    });
    const { spec, sh } = await startOne(driver);
    expect(await sh("ls /run/secrets")).toMatch(/No such file/);
    const { spec: policy } = await get("networkpolicy", "rouse-machines");
    const { items } = await get("pods", `--selector=${policy.podSelector.matchExpressions[0].key}=${spec.id}`);
    expect(items).toMatchObject([{ spec: { runtimeClassName: "other", nodeSelector } }]);
    expect(policy.policyTypes).toEqual(["Ingress", "Egress"]);
    expect(policy.ingress).toBeUndefined();
    expect(policy.egress[1].to[0].ipBlock.except).toEqual(expect.arrayContaining(["10.0.0.0/8", "169.254.0.0/16"]));
  });

  test("with the policy alone, machines meet the baseline security level", async () => {
    const enforce = (level) =>
      asAdmin([
        "kubectl",
        "label",
        "--overwrite",
        "namespace/rouse-machines",
        `pod-security.kubernetes.io/enforce=${level}`,
      ]);
    await enforce("baseline");
    try {
      await expect(startOne(await openDriver())).rejects.toThrow(/PodSecurity.*NET_ADMIN/);
      expect(await (await startOne(await openDriver({ ROUSE_KUBERNETES_FIREWALL: "policy" }))).sh("sudo id -u")).toBe(
        "0",
      );
    } finally {
      await enforce("privileged");
    }
  });

  test("a namespace without rights is refused with its name", async () => {
    await expect(openDriver({ ROUSE_KUBERNETES_NAMESPACE: "default" })).rejects.toThrow(
      /namespace default cannot be used.*403/,
    );
  });

  test("the chart passes helm lint, and the API server accepts all that it can make", async () => {
    const chart = join(import.meta.dirname, "../../deploy/helm/rouse");
    const values =
      "--set=image=hub,machines.image=machine,url=https://hub.test,objectStore.url=s3://bucket,ingress.enabled=true,ingress.tlsSecretName=tls";
    expect(await asAdmin(["helm", "lint", "--strict", chart, values])).toContain("0 chart(s) failed");
    const manifests = await asAdmin(["helm", "template", "check", chart, values]);
    expect(await asAdmin(["kubectl", "apply", "--dry-run=server", "--filename=-"], manifests)).toContain(
      "ingress.networking.k8s.io/check",
    );
  });
});
