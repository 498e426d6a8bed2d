import { execFileSync } from "node:child_process";
import { delimiter, dirname, join } from "node:path";
import { modifiedAt } from "./builds.cjs";
import { installOnce } from "./install-once.mjs";
import { packageRoot } from "./places.mjs";
import { recentNode } from "./recent-node.mjs";

/** The environment in which the project's own tools find a recent Node, and each other. */
export function toolEnvironment() {
  const path = [dirname(recentNode()), join(packageRoot, "node_modules/.bin"), process.env.PATH];
  return { ...process.env, PATH: path.join(delimiter) };
}

/** Brings a checkout's node_modules up to its lock file. An installed package has no lock file. */
export function installDependencies() {
  const isInstalled = () => modifiedAt("package-lock.json") <= modifiedAt("node_modules/.package-lock.json");
  installOnce(join(packageRoot, ".installing"), isInstalled, () => {
    console.error("Installing npm dependencies");
    execFileSync("npm", ["ci", "--include=dev", "--ignore-scripts"], {
      cwd: packageRoot,
      env: toolEnvironment(),
      stdio: ["ignore", 2, 2],
    });
  });
}
