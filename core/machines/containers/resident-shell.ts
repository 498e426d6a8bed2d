import { MINUTE_MS } from "../../clock.ts";
import { type OpenShell, quote } from "../shell.ts";

const ANSWER_TIMEOUT_MS = 5 * MINUTE_MS;
const MAX_ANSWER_CHARACTERS = 100_000;

export interface ResidentShell extends Disposable {
  /** What the script prints. Scripts run in turn, and after one rejection the shell is gone. */
  ask(script: string): Promise<string>;
}

/** One shell for many short scripts: an engine is slow to open another, and on a full disk may be unable to. */
export async function openResidentShell(openShell: OpenShell): Promise<ResidentShell> {
  const shell = await openShell();
  const texts: AsyncIterator<string> = shell.setEncoding("utf8")[Symbol.asyncIterator]();
  let last: Promise<unknown> = Promise.resolve();

  async function run(script: string): Promise<string> {
    using _impatience = setTimeout(() => shell.destroy(), ANSWER_TIMEOUT_MS).unref();
    shell.write(`(eval ${quote(script)}) </dev/null; printf '\\0'\n`);
    let answer = "";
    while (!answer.endsWith("\0")) {
      const { done, value } = await texts.next();
      if (done || answer.length > MAX_ANSWER_CHARACTERS) throw new Error("The machine stopped before it answered");
      answer += value;
    }
    return answer.replaceAll("\0", "");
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
