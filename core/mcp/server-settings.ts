import { unescape as decodePercents } from "node:querystring";
import type { Cipher } from "../secrets/cipher.ts";
import { isCredential } from "../secrets/is-credential.ts";
import { MIN_SECRET_LENGTH } from "../secrets/secret-forms.ts";
import type { McpServer } from "./tables.ts";

/** Hosted servers often have the key in their path or user name, where it has no name to go by. */
const UNNAMED_KEY = /^(?=.*(\d|[a-z][A-Z])).{20,}$/;
const MIN_TOKEN_LENGTH = 20;

/** The URL, which may hold a key, and the secrets: headers for a URL, variables for a command. */
export function openSettings(
  cipher: Cipher,
  { sealedSettings }: Pick<McpServer, "sealedSettings">,
): { url?: string; secrets: Record<string, string> } {
  return JSON.parse(cipher.decrypt(sealedSettings));
}

/** A header such as "Bearer X" may be echoed without its first word. */
const withoutScheme = (value: string): string => value.replace(/^(Bearer|Basic|Token) /i, "");

function credentialsInParameter(parameter: string): string[] {
  const [[name, value] = ["", ""]] = new URLSearchParams(parameter);
  const isSecret = isCredential(name, value) || /^pwd$/i.test(name) || UNNAMED_KEY.test(value);
  // Also as it was written, since decoding turns a + into a space.
  return isSecret ? [...new Set([withoutScheme(value), parameter.slice(parameter.indexOf("=") + 1)])] : [];
}

function credentialsInUrl({ username, password, pathname, search, hash }: URL): string[] {
  return [
    ...[search, hash].flatMap((part) => part.slice(1).split("&")).flatMap(credentialsInParameter),
    ...pathname.split("/").filter((part) => UNNAMED_KEY.test(part)),
    ...(username.length >= MIN_TOKEN_LENGTH ? [username] : []),
    // A password that is too short to be masked wherever it stands is masked where it follows its user.
    ...(password
      ? [password.length < MIN_SECRET_LENGTH ? `${username}:${password}` : password, decodePercents(password)]
      : []),
  ];
}

function credentialsInSetting([name, value]: [string, string]): string[] {
  const url = URL.parse(value);
  // A connection string that is no ordinary URL cannot be taken apart, and a webhook's address is itself the key.
  const isUnclear = url?.host ? /[@;]/.test(url.host + url.pathname + url.search + url.hash) : /[@=]/.test(value);
  const isWhole = isCredential(name, value) || (/ur[li]s?(?![a-z])/i.test(name) && (isUnclear || /hook/i.test(name)));
  return [...(isWhole ? [withoutScheme(value)] : []), ...(url?.host ? credentialsInUrl(url) : [])];
}

/** The values to mask. */
export function credentialsOf(cipher: Cipher, server: Pick<McpServer, "sealedSettings">): string[] {
  const { url, secrets } = openSettings(cipher, server);
  return [...Object.entries(secrets).flatMap(credentialsInSetting), ...(url ? credentialsInUrl(new URL(url)) : [])];
}
