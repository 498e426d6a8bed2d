import type { Clock } from "../../../../core/clock.ts";
import { GitHubApp, type Permissions } from "./github-app.ts";
import type { Account, Issue } from "./records.ts";
import type { SimulatedRepository } from "./repository.ts";
import { Webhook } from "./webhook.ts";

/** The state that the parts of the simulator share. */
export class Site {
  url = "";
  readonly clock: Clock;
  readonly app: GitHubApp;
  readonly webhook: Webhook;
  /** By lower-case name, former names included. */
  readonly repositories = new Map<string, SimulatedRepository>();
  readonly accounts = new Map<string, Account>();
  #lastId = 1000;

  constructor(clock: Clock) {
    this.clock = clock;
    this.app = new GitHubApp(clock);
    this.webhook = new Webhook(this.app.webhookSecret, clock);
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** GitHub's times are whole seconds. */
  now(): string {
    return this.clock
      .now()
      .toISOString()
      .replace(/\.\d+Z$/, "Z");
  }

  /** Made on first use. A login that ends in [bot] is an app's. */
  account(login: string): Account {
    const account = this.accounts.get(login) ?? {
      id: this.nextId(),
      login,
      type: login.endsWith("]") ? "Bot" : "User",
    };
    this.accounts.set(login, account);
    return account;
  }

  get bot(): string {
    return `${this.app.slug}[bot]`;
  }

  findRepository(name: string): SimulatedRepository | undefined {
    const repository = this.repositories.get(name.toLowerCase());
    return repository?.isInstalled ? repository : undefined;
  }

  permissionsOf(token: string, repository: SimulatedRepository | undefined): Permissions | undefined {
    return repository && this.app.permissionsOf(token, repository.name.split("/")[1] ?? "");
  }

  /** The fields that every new issue and comment has. */
  authored(login: string): Pick<Issue, "user" | "created_at" | "updated_at" | "reactions"> {
    return { user: this.account(login), created_at: this.now(), updated_at: this.now(), reactions: [] };
  }

  describeRepository({ id, name, defaultBranch, merging, sizeKilobytes }: SimulatedRepository) {
    const [login, shortName] = name.split("/");
    return {
      id,
      name: shortName,
      full_name: name,
      owner: { login },
      size: sizeKilobytes,
      default_branch: defaultBranch,
      clone_url: `${this.url}/${name}.git`,
      allow_merge_commit: merging.methods.includes("merge"),
      allow_squash_merge: merging.methods.includes("squash"),
      allow_rebase_merge: merging.methods.includes("rebase"),
    };
  }

  async emit(repository: SimulatedRepository, event: string, sender: string, payload: object): Promise<void> {
    const common = { repository: this.describeRepository(repository), sender: this.account(sender) };
    await this.webhook.deliver(event, { ...payload, ...common }).catch(() => {});
  }
}
