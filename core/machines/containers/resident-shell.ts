import { MINUTE_MS } from "../../clock.ts";
import { type OpenShell, runInShell } from "../shell.ts";

const ANSWER_TIMEOUT_MS = 5 * MINUTE_MS;
const MAX_ANSWER_BYTES = 400_000;

export interface ResidentShell extends Disposable {
  /** What the script prints. Scripts run in turn, and after one rejection the shell is gone. */
  ask(script: string): Promise<string>;
}

/** A shell that is kept for good: on a full disk an engine may be unable to open another. */
export async function openResidentShell(openShell: OpenShell): Promise<ResidentShell> {
  const shell = await openShell();
  let last: Promise<unknown> = Promise.resolve();

  async function run(script: string): Promise<string> {
    using _impatience = setTimeout(() => shell.destroy(), ANSWER_TIMEOUT_MS).unref();
    const { output } = await runInShell(shell, `exec 2>/dev/null\n${script}`, { maxBytes: MAX_ANSWER_BYTES });
    return output.toString();
  }

  return {
    ask(script) {
      const answer = last.then(() => run(script));
      last = answer;
      return answer;
    },
    [Symbol.dispose]: () => void shell.destroy(),
  };
}
