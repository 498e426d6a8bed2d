/** Parts are often run together, as in PGPASSWORD and APIKEY, so these words need only end one. */
const CREDENTIAL_PART =
  /(^pat|key|token|secret|(?<!by|com|ask)pass(word|wd|phrase)?|auth(ori[sz]ation|entication)?|cred(ential)?|cookie|dsn)(s|code|value|header|string|hash)?\d*$/;
/** Names that say something about a credential, or where it is. */
const DESCRIBING_NAME =
  /_(type|mode|method|scheme|provider|name|file|path|dir|directory|sock|host|url|uri)$|^git_config_key_/;

/** Whether a variable, a header or a URL's parameter is named like a credential. */
export function isCredential(name: string, value: string): boolean {
  const parts = name
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .split(/[^a-z\d]+/);
  const isCount = parts.includes("tokens") && /^\d+$/.test(value);
  return parts.some((part) => CREDENTIAL_PART.test(part)) && !DESCRIBING_NAME.test(parts.join("_")) && !isCount;
}
