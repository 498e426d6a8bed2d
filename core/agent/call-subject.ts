const SUBJECT_FIELDS = ["command", "path", "url", "title", "note", "prompt", "code", "name"];

/** What a tool call is about, for a line of progress. */
export function callSubject(input: Record<string, unknown>): string {
  return String(SUBJECT_FIELDS.map((field) => input[field]).find(Boolean) ?? "");
}
