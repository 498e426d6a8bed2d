import { describe, expect, test } from "vitest";
import { readConfig } from "../../core/config.ts";
import { chooseDriver } from "../../core/machines/choose-driver.ts";
import { runProgram } from "../../core/run-program.ts";
import { runRouse } from "../support/hub-process.ts";
import { DRIVER, engineEnv, openDriver, scratchFolder, startOne } from "./engine.ts";

const missing = `${scratchFolder()}/missing`;

test("doctor starts a machine through the chosen driver", async () => {
  const env = { ...engineEnv, ROUSE_DATA: scratchFolder() };
  expect((await runRouse(["setup"], env)).code).toBe(0);
  expect((await runRouse(["doctor"], env)).stdout).toMatch(new RegExp(`ok +Machines: .*${DRIVER}`));
});

describe("unset, the driver", () => {
  /** A host where user namespaces are not to be had. */
  async function chosenWithoutNamespaces(env) {
    const script = `Object.defineProperty(process, "platform", { value: "darwin" });
      const { chooseDriver } = await import("./core/machines/choose-driver.ts");
      const { readConfig } = await import("./core/config.ts");
      const chosen = await chooseDriver(readConfig(process.env), process.env);
      console.log(await chosen.prepare("").then(() => chosen.name, (error) => error.message));`;
    return runProgram([process.execPath, "--input-type=module", "--eval", script], { env });
  }
  const unset = { DOCKER_HOST: `unix://${missing}`, ...JSON.parse(JSON.stringify(engineEnv)), ROUSE_MACHINES: "" };

  test("is local where that works", async () => {
    expect((await chooseDriver(readConfig(unset), unset)).name).toBe("local");
  });

  test("is otherwise the next that works", async () => {
    expect((await chosenWithoutNamespaces(unset)).trim()).toBe(DRIVER);
  });

  test("is a refusal with every cause where none does", async () => {
    const said = await chosenWithoutNamespaces({ DOCKER_HOST: `unix://${missing}` });
    expect(said).toMatch(/No Docker or Podman answers.*\n.*Local machines need Linux/);
  });
});

test.each([
  [{ ROUSE_MACHINES: "none" }, /ROUSE_MACHINES/],
  [{ ROUSE_MACHINES: "docker", DOCKER_HOST: `unix://${missing}` }, /No Docker or Podman answers at .*missing/],
  [{ ROUSE_MACHINES: "docker", DOCKER_HOST: "tcp://127.0.0.1:1" }, /must name a Unix socket/],
  [{ ROUSE_MACHINES: "kubernetes", ROUSE_KUBERNETES_IMAGE: "" }, /Set ROUSE_KUBERNETES_IMAGE/],
  [{ ROUSE_MACHINES: "kubernetes", ROUSE_KUBERNETES_IMAGE: "image", KUBECONFIG: "" }, /needs KUBECONFIG/],
  [{ ROUSE_KUBERNETES_POD_SPEC: "nodeSelector: {}" }, /ROUSE_KUBERNETES_POD_SPEC: must be a JSON object/],
])("%j is refused with its cause", async (changes, cause) => {
  await expect(openDriver(changes)).rejects.toThrow(cause);
});

test.runIf(DRIVER === "docker")("hubs that share an engine do not see each other's machines", async () => {
  const { spec } = await startOne(await openDriver());
  expect(await (await openDriver({}, scratchFolder())).list()).not.toContain(spec.id);
});
