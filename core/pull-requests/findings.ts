import { z } from "zod";

const SEVERITIES = ["critical", "high", "medium", "low"] as const;

export const finding = z.object({
  severity: z.enum(SEVERITIES),
  path: z.string().trim().min(1).max(1000).describe("From the repository's root"),
  line: z.int32().positive().describe("In the file as it is at the head"),
  title: z.string().trim().min(1).max(200),
  body: z.string().trim().max(4000).describe("What goes wrong, for which input, and how to mend it"),
});

export type Finding = z.infer<typeof finding>;

/** Lines move from one commit to the next, so a finding is known by its file and its title. */
const identity = ({ path, title }: Finding): string => `${path} ${title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")}`;

/** Worst first, less what was said before and, if `changed` is given, what lies in other files. */
export function newFindings(found: Finding[], earlier: Finding[], changed: string[] | undefined): Finding[] {
  const said = new Set(earlier.map(identity));
  const distinct = new Map(found.map((one) => [`${identity(one)} ${one.line}`, one])).values();
  return [...distinct]
    .filter((one) => !said.has(identity(one)) && (changed?.includes(one.path) ?? true))
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

export const findingHeading = ({ severity, path, line, title }: Finding): string =>
  `[${severity}] ${path}:${line}: ${title}`;
export const describeFinding = (one: Finding): string => `${findingHeading(one)}\n${one.body}`;
