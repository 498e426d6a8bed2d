import { programEnvironment } from "../run-program.ts";
import type { Remote } from "./code-host.ts";

const INHERITED = /^(HOME|SSH_AUTH_SOCK|GIT_SSL_CAINFO|SSL_CERT_(FILE|DIR)|(https?|no)_proxy)$/i;
const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));

/** For the hub's own git. It never prompts, and credentials stay out of its arguments, files and errors. */
export function gitEnvironment(gitDirectory: string, remote?: Remote): NodeJS.ProcessEnv {
  const settings = [
    ["http.lowSpeedLimit", "1"],
    ["http.lowSpeedTime", "120"],
    ["http.followRedirects", remote?.mayRedirect ? "initial" : "false"],
    ["uploadpack.allowFilter", "true"],
    ...(remote?.credentials
      ? [["http.extraHeader", `Authorization: Basic ${Buffer.from(remote.credentials).toString("base64")}`]]
      : []),
  ];
  return {
    ...inherited,
    ...programEnvironment,
    GIT_DIR: gitDirectory,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "https:http:ssh:file",
    GIT_SSH_COMMAND: "ssh -o BatchMode=yes -o ConnectTimeout=20 -o StrictHostKeyChecking=accept-new",
    GIT_CONFIG_COUNT: String(settings.length),
    ...Object.fromEntries(
      settings.flatMap(([key, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, key],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
  };
}
