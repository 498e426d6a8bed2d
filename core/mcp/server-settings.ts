import type { Cipher } from "../secrets/cipher.ts";
import type { McpServer } from "./tables.ts";

const SECRET_NAME = /key|token|secret|pass|auth|cred|cookie|url|uri|dsn|pat$/i;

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
  const named = [...Object.entries(secrets), ...(url ? new URL(url).searchParams : [])];
  return named
    .filter(([name]) => SECRET_NAME.test(name))
    .map(([, value]) => value.replace(/^(Bearer|Basic|Token) /i, ""));
}
