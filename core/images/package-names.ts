/** Nixhub's names, where conda-forge has another for the same program. */
const ALIASES: Record<string, string> = {
  cargo: "rust",
  gnumake: "make",
  golang: "go",
  jdk: "openjdk",
  mysql: "mysql-server",
  node: "nodejs",
  postgres: "postgresql",
  redis: "redis-server",
  rustc: "rust",
  valkey: "valkey-server",
};

/** Nixhub writes these without a dot: python312 is 3.12. */
const RUN_TOGETHER = new Set(["python", "php", "mysql"]);

export const PACKAGE_NAME = /^[a-z0-9_][\w.+-]{0,99}(@(latest|\d[\w.]{0,30}))?$/;

export interface Reading {
  name: string;
  /** A prefix: 3.12 takes in 3.12.4. */
  version?: string;
}

export const toSpec = ({ name, version }: Reading): string => (version ? `${name}=${version}` : name);
export const specName = (spec: string): string => spec.replace(/=.*/, "");

/** What a name may mean in the channel, likeliest first. */
export function readPackageName(given: string): Reading[] {
  const [written = "", pinned] = given.split("@");
  const version = pinned === "latest" ? undefined : pinned;
  const inChannel = (name: string) => (Object.hasOwn(ALIASES, name) && ALIASES[name]) || name;
  const asWritten = { name: inChannel(written), version };
  const [, stem, separator, digits] = /^(.*?[a-z+])([_-]?)(\d+(?:[_.]\d+)*)$/.exec(written) ?? [];
  if (!stem || !digits) return [asWritten];
  const dotted =
    !separator && RUN_TOGETHER.has(stem) ? digits.replace(/^(\d)(\d+)$/, "$1.$2") : digits.replaceAll("_", ".");
  return [asWritten, { name: inChannel(stem), version: version ?? dotted }];
}

export const isWithin = (version: string, prefix: string | undefined): boolean =>
  !prefix || `${version}.`.startsWith(`${prefix}.`);

export const compareVersions = new Intl.Collator("en", { numeric: true }).compare;
