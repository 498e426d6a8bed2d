import { generateKeyPairSync, randomBytes, verify } from "node:crypto";
import { type Clock, fromNow, HOUR_MS } from "../../../../core/clock.ts";

export const INSTALLATION_ID = 7001;

export type Permissions = Record<string, string>;

export interface Grant {
  repositories: string[] | undefined;
  permissions: Permissions;
  expiresAt: Date;
}

/** The simulated app: its key, what it was granted, and the tokens minted for it. */
export class GitHubApp {
  readonly id = "4242";
  readonly slug = "capy";
  readonly webhookSecret = randomBytes(16).toString("hex");
  readonly permissions: Permissions = {
    metadata: "read",
    contents: "write",
    pull_requests: "write",
    issues: "write",
    checks: "read",
    statuses: "read",
    actions: "write",
  };
  readonly tokens = new Map<string, Grant>();
  readonly #keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get privateKey(): string {
    return this.#keys.privateKey.export({ type: "pkcs1", format: "pem" }).toString();
  }

  isOwnJwt(jwt: string): boolean {
    const [header, claims, signature = ""] = jwt.split(".");
    return verify(
      "sha256",
      Buffer.from(`${header}.${claims}`),
      this.#keys.publicKey,
      Buffer.from(signature, "base64url"),
    );
  }

  mint(
    repositories: string[] | undefined,
    permissions = this.permissions,
  ): { token: string; expiresAt: Date } | undefined {
    if (!Object.entries(permissions).every(([name, level]) => covers(this.permissions, name, level))) return undefined;
    const token = `ghs_${this.id}_${randomBytes(24).toString("hex")}`;
    const expiresAt = fromNow(this.#clock, HOUR_MS);
    this.tokens.set(token, { repositories, permissions, expiresAt });
    return { token, expiresAt };
  }

  /** What a token may do in a repository; nothing if it has expired or is for another. */
  permissionsOf(token: string, repo: string): Permissions | undefined {
    const grant = this.tokens.get(token);
    const isValid =
      grant &&
      grant.expiresAt > this.#clock.now() &&
      (grant.repositories?.some((name) => name.toLowerCase() === repo.toLowerCase()) ?? true);
    return isValid ? grant.permissions : undefined;
  }
}

export function covers(permissions: Permissions, name: string, level: string): boolean {
  return permissions[name] === "write" || permissions[name] === level;
}
