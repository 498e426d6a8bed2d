import { CAPABILITIES } from "../base-system/process.ts";

/** A container's first process. It reaps orphans, and has no child that a stray `pkill` could end it by. */
export const IDLE_COMMAND = ["bash", "-c", "trap exit TERM; while :; do read -r -t 86400 <> <(:); done"];

/** For the hub's own containers, which never run a machine's programs. */
export const HELPER_CAPABILITIES = [...CAPABILITIES, "NET_ADMIN"];
export const HELPER_MEMORY_BYTES = 2 ** 29;
