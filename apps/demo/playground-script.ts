import { hash } from "node:crypto";
import { quote } from "../../core/machines/shell.ts";
import { callTool, type Responder, runBash } from "./simulators/model/simulator.ts";

const SAID = /<message [^>]*>\n(.*?)\n<\/message>/gs;

const commit = (line: string, subject: string): string =>
  `printf '%s\\n' ${quote(`- ${line}`)} >>NOTES.md && git add NOTES.md && git commit -qm ${quote(subject)} && git push -q`;

/** Stands in for a model in the playground: whatever it is asked becomes a line in a pull request. */
export const takeNotes: Responder = ({ latest, text }) => {
  const request = [...latest.matchAll(SAID)]
    .at(-1)?.[1]
    ?.replaceAll("@capy", "")
    .trim()
    .split("\n", 1)[0]
    ?.slice(0, 70);
  if (request) {
    const branch = `[[ $(git branch --show-current) != main ]] || git switch -qc note-${hash("sha1", text).slice(0, 6)}-$RANDOM`;
    return {
      text: "I'll write that down.",
      ...runBash(`${branch}\n${commit(request, request)} && echo "Noted: $(git log -1 --format=%s)"`),
    };
  }
  if (latest.includes("Checks failed on"))
    return {
      text: "CI is red. I'll push again.",
      ...runBash(`${commit("CI was red.", "Note that CI was red")} && echo Mended`),
    };
  const title = /^Noted: (.*)/m.exec(latest)?.[1];
  if (title) return callTool("open_pull_request", { title, body: "Adds a line to `NOTES.md`." });
  if (/^Mended/m.test(latest)) return "I pushed another commit. Turn CI green when you like.";
  if (latest.includes("Exit code")) return "That command failed; its output is above.";
  return latest.startsWith("<data")
    ? "I have seen it, and there is nothing to do."
    : "It is in `NOTES.md`, in a pull request.";
};
