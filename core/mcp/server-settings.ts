import type { Cipher } from "../secrets/cipher.ts";
import type { McpServer } from "./tables.ts";

const SECRET_NAME = /key|token|secret|pass|auth|cred|cookie|url|uri|dsn|pat$/i;
/** Hosted servers often have the key in their path, where it has no name to go by. */
const KEY_IN_PATH = /(?<=\/)(?=[^/]*\d)[^/]{20,}/g;

/** The URL, which may hold a key, and the secrets: headers for a URL, variables for a command. */
export function openSettings(
  cipher: Cipher,
  { sealedSettings }: Pick<McpServer, "sealedSettings">,
): { url?: string; secrets: Record<string, string> } {
  return JSON.parse(cipher.decrypt(sealedSettings));
}

/** The values to mask. A header such as "Bearer X" may be echoed without its first word. */
export function credentialsOf(cipher: Cipher, server: Pick<McpServer, "sealedSettings">): string[] {
  const { url, secrets } = openSettings(cipher, server);
  const { searchParams = [], pathname = "", password } = url ? new URL(url) : {};
  const named = [...Object.entries(secrets), ...searchParams]
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic|Token) /i, ""));
  return [...named, ...(pathname.match(KEY_IN_PATH) ?? []), ...(password ? [password] : [])];
}
