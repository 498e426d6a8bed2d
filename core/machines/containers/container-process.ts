import { CAPABILITIES } from "../base-system/process.ts";

/** A container's first process. It reaps orphans, and outlives a stray `pkill`. */
export const IDLE_COMMAND = ["bash", "-c", "trap exit TERM; while :; do (read -r <> <(:)) & wait $!; done"];

/** For the hub's own containers, which never run a machine's programs. */
export const HELPER_CAPABILITIES = [...CAPABILITIES, "NET_ADMIN"];
export const HELPER_MEMORY_BYTES = 2 ** 29;
