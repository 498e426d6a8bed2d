import { access, constants } from "node:fs/promises";
import { userInfo } from "node:os";
import { describeError } from "../../errors.ts";
import { runProgram } from "../../run-program.ts";
import { asOwner, isRootless } from "./identity.ts";

/** Why this host cannot run machines, with the command that mends it. */
export async function findHostFault(): Promise<string | undefined> {
  if (process.platform !== "linux") return "Local machines need Linux.";
  try {
    await runProgram(asOwner(["true"]));
  } catch (error) {
    const fix = isRootless
      ? `Give your user subordinate ids, and allow user namespaces:\n  sudo usermod --add-subuids 700000-765535 --add-subgids 700000-765535 ${userInfo().username}`
      : "In a container, run the hub with --privileged.";
    return `Machines cannot be isolated here (${describeError(error)}). ${fix}`;
  }
  return access("/dev/net/tun", constants.R_OK | constants.W_OK).then(
    () => undefined,
    () => "Machines get their network through /dev/net/tun. Run:\n  sudo sh -c 'modprobe tun; chmod 666 /dev/net/tun'",
  );
}
