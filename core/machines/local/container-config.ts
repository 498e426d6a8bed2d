import { availableParallelism, constants, totalmem } from "node:os";
import { CAPABILITIES, MACHINE_ENVIRONMENT, OOM_SCORE, PROCESS_LIMIT } from "../base-system/process.ts";
import { MACHINE_USER, type MachineSpec, PACKAGES_PATH } from "../driver.ts";
import { FIRST_ID, ID_COUNT, isRootless } from "./identity.ts";

const CPU_PERIOD_MICROSECONDS = 100_000;
/** An eighth of a process's weight, so that the hub and its stores still answer when machines fill every core. */
const CPU_SHARES = 128;
const capabilities = CAPABILITIES.map((name) => `CAP_${name}`);

const DENIED_SYSTEM_CALLS = (
  "add_key bpf finit_module init_module io_uring_setup kexec_load keyctl open_by_handle_at perf_event_open " +
  "request_key syslog userfaultfd"
).split(" ");

// socat ignores SIGPIPE, which commands must not inherit.
const SERVE_SHELLS =
  // Standard input closes when the supervisor dies, and the network with it: the machine must then end too.
  "read -r -n 1 || exit; { read -r _; kill $$; } <&0 & " +
  "exec socat UNIX-LISTEN:/run/rouse/shell/socket,fork,unlink-early,mode=666,backlog=128 " +
  `EXEC:'env --default-signal bash',nofork,su=${MACHINE_USER.name} </dev/null &>/dev/null`;

function resourceLimits(spec: MachineSpec): object {
  const memory = Math.min(spec.memoryBytes, totalmem());
  const cpus = Math.min(spec.cpus, availableParallelism());
  return {
    cgroupsPath: `rouse-${spec.id}`,
    resources: {
      memory: { limit: memory, swap: memory },
      cpu: { shares: CPU_SHARES, quota: Math.round(cpus * CPU_PERIOD_MICROSECONDS), period: CPU_PERIOD_MICROSECONDS },
      pids: { limit: PROCESS_LIMIT },
    },
  };
}

/** The OCI runtime's config.json. Relative paths are in the machine's folder. */
export function containerConfig(spec: MachineSpec): object {
  const idMappings = [{ containerID: 0, hostID: FIRST_ID, size: ID_COUNT }];
  const inert = ["nosuid", "nodev", "noexec"];
  return {
    ociVersion: "1.0.2",
    hostname: "machine",
    root: { path: "rootfs" },
    process: {
      user: { uid: 0, gid: 0 },
      args: ["tini", "--", "bash", "-c", SERVE_SHELLS],
      cwd: "/",
      env: MACHINE_ENVIRONMENT,
      capabilities: { bounding: capabilities, effective: capabilities, permitted: capabilities },
      noNewPrivileges: false,
      oomScoreAdj: OOM_SCORE,
    },
    mounts: [
      { destination: "/proc", type: "proc", source: "proc" },
      { destination: "/dev", type: "tmpfs", source: "tmpfs", options: ["nosuid", "mode=755", "size=1m"] },
      { destination: "/dev/pts", type: "devpts", source: "devpts", options: ["newinstance", "ptmxmode=0666", "gid=5"] },
      { destination: "/dev/shm", type: "tmpfs", source: "shm", options: ["nosuid", "nodev", "mode=1777"] },
      { destination: "/run", type: "tmpfs", source: "tmpfs", options: ["nosuid", "nodev", "mode=755"] },
      { destination: "/sys", type: "bind", source: "sys", options: ["bind", "ro", ...inert] },
      { destination: "/run/rouse/host", type: "bind", source: "host", options: ["bind", "ro"] },
      { destination: "/run/rouse/shell", type: "bind", source: "shell", options: ["bind"] },
      ...(spec.packages
        ? [{ destination: PACKAGES_PATH, type: "bind", source: "packages", options: ["bind", "ro"] }]
        : []),
    ],
    linux: {
      namespaces: ["pid", "ipc", "uts", "mount", "user", "cgroup"].map((type) => ({ type })),
      uidMappings: idMappings,
      gidMappings: idMappings,
      maskedPaths: ["/proc/kcore", "/proc/keys", "/proc/timer_list", "/proc/cmdline", "/sys/firmware"],
      seccomp: {
        defaultAction: "SCMP_ACT_ALLOW",
        syscalls: [
          { names: DENIED_SYSTEM_CALLS, action: "SCMP_ACT_ERRNO" },
          // One call could take the whole disk before the disk watch looks. Told this, programs write the bytes instead.
          { names: ["fallocate"], action: "SCMP_ACT_ERRNO", errnoRet: constants.errno.EOPNOTSUPP },
        ],
      },
      ...(isRootless ? {} : resourceLimits(spec)),
    },
  };
}
