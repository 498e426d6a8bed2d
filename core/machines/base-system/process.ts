import { MACHINE_USER } from "../driver.ts";

export const PROCESS_LIMIT = 4096;

/** When the host runs out of memory, machines go before the hub and its database. */
export const OOM_SCORE = 500;

/** Enough for sudo and apt. NET_RAW and NET_ADMIN would get around the closed addresses. */
export const CAPABILITIES =
  "CHOWN DAC_OVERRIDE FOWNER FSETID KILL SETGID SETUID SETPCAP SYS_CHROOT AUDIT_WRITE SETFCAP".split(" ");

export const CA_BUNDLE = "/run/rouse/host/ca.pem";
const CA_VARIABLES = ["SSL_CERT_FILE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"];

export const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** What every shell in a machine starts with. */
export const MACHINE_VARIABLES: Record<string, string> = {
  PATH: SYSTEM_PATH,
  HOME: MACHINE_USER.home,
  USER: MACHINE_USER.name,
  ...Object.fromEntries(CA_VARIABLES.map((name) => [name, CA_BUNDLE])),
};

export const MACHINE_ENVIRONMENT = Object.entries(MACHINE_VARIABLES).map(([name, value]) => `${name}=${value}`);
