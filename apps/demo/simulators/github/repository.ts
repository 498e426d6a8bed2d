import { mkdir, mkdtempDisposable, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { programEnvironment, runProgram } from "../../../../core/run-program.ts";
import type {
  CheckRun,
  CheckSuite,
  Comment,
  CommitStatus,
  InlineComment,
  Issue,
  PullRequest,
  Review,
} from "./records.ts";

const env = {
  ...programEnvironment,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "Maintainer",
  GIT_AUTHOR_EMAIL: "maintainer@example.com",
  GIT_COMMITTER_NAME: "Maintainer",
  GIT_COMMITTER_EMAIL: "maintainer@example.com",
};

/** A real bare repository, with what GitHub keeps beside it. */
export class SimulatedRepository {
  readonly id: number;
  name: string;
  isInstalled = true;
  sizeKilobytes = 1;
  readonly directory: string;
  readonly defaultBranch: string;
  readonly protectedBranches = new Set<string>();
  /** Who has write access, by login. */
  readonly writers = new Set(["maintainer"]);
  readonly requiredChecks: string[] = [];
  /** `rulesets` has the methods that each ruleset allows. */
  readonly merging = { methods: ["merge", "squash", "rebase"], rulesets: [] as string[][], hasQueue: false };
  readonly pulls: PullRequest[] = [];
  readonly issues: Issue[] = [];
  readonly comments: Comment[] = [];
  readonly inlineComments: InlineComment[] = [];
  readonly reviews: Review[] = [];
  readonly checkRuns: CheckRun[] = [];
  readonly checkSuites: CheckSuite[] = [];
  readonly statuses: CommitStatus[] = [];
  /** Commits by branch, as of the last push. */
  heads = new Map<string, string>();
  /** Tells the rest of the simulator that refs may have moved. */
  onPush: () => Promise<void> = async () => {};

  constructor(root: string, id: number, name: string, defaultBranch: string) {
    this.id = id;
    this.name = name;
    this.directory = join(root, `${name}.git`);
    this.defaultBranch = defaultBranch;
  }

  async initialize(): Promise<void> {
    await runProgram(
      ["git", "init", "--quiet", "--bare", "--template=", `--initial-branch=${this.defaultBranch}`, this.directory],
      { env },
    );
  }

  async git(...args: string[]): Promise<string> {
    return (await runProgram(["git", ...args], { cwd: this.directory, env })).trim();
  }

  commitOf(branch: string): Promise<string | undefined> {
    return this.git("rev-parse", "--verify", `refs/heads/${branch}`).catch(() => undefined);
  }

  get nextNumber(): number {
    return this.pulls.length + this.issues.length + 1;
  }

  pull(number: number): PullRequest | undefined {
    return this.pulls.find((pull) => pull.number === number);
  }

  /** A pull request is an issue too. */
  issue(number: number): Issue | undefined {
    return this.pull(number) ?? this.issues.find((issue) => issue.number === number);
  }

  /** The tree that merging would give, unless there is a conflict. */
  mergedTree(pull: PullRequest): Promise<string | undefined> {
    return this.git("merge-tree", "--write-tree", `refs/heads/${pull.base}`, pull.sha).catch(() => undefined);
  }

  /** Commits as a person would. A new branch starts from the default one. */
  async commit(files: Record<string, string | Buffer>, branch = this.defaultBranch): Promise<string> {
    await using work = await mkdtempDisposable(`${this.directory}-work-`);
    const options = {
      cwd: work.path,
      env: { ...env, GIT_DIR: this.directory, GIT_WORK_TREE: ".", GIT_INDEX_FILE: join(work.path, ".index") },
    };
    const git = async (...args: string[]) => (await runProgram(["git", ...args], options)).trim();
    const parent = (await this.commitOf(branch)) ?? (await this.commitOf(this.defaultBranch));
    if (parent) await git("read-tree", parent);
    for (const [path, content] of Object.entries(files)) {
      await mkdir(dirname(join(work.path, path)), { recursive: true });
      await writeFile(join(work.path, path), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
    }
    await runProgram(["git", "update-index", "--add", "--stdin"], { ...options, input: Object.keys(files).join("\n") });
    const commit = await git(
      "commit-tree",
      await git("write-tree"),
      ...(parent ? ["-p", parent] : []),
      "-m",
      "Change files",
    );
    await git("update-ref", `refs/heads/${branch}`, commit);
    await this.onPush();
    return commit;
  }
}
