const READING_VERBS = new Set(
  "list inspect history events follow feed search me changes diff log logs read download report test".split(" "),
);
/** What is said to a thread is in its transcript. */
const CONVERSATION_NOUNS = new Set(["threads", "messages", "attachments"]);

/** Any other field may hold a secret, so only its name is kept. */
const PLAIN_FIELDS = new Set(
  `projectId threadId userId otherUserId tokenId automationId confirmationId key name scope role platform externalId
  allowed repository number method enabled sensitive dollars members isDefault machineSize reactions test version path
  packages service part setupOnly baseVersion smallerSizes mode commit paths suspended`.split(/\s+/),
);

export const onlyReads = (operation: string): boolean => READING_VERBS.has(operation.split(".").at(-1) ?? "");

/** An operation is audited unless it is known to be harmless, so that a new one is never missed. */
export function isAudited(operation: string): boolean {
  return !onlyReads(operation) && !CONVERSATION_NOUNS.has(operation.split(".", 1)[0] ?? "");
}

export function auditDetails(input: unknown): Record<string, unknown> {
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== undefined);
  const changed = given.map(([field]) => field).filter((field) => !PLAIN_FIELDS.has(field));
  return {
    ...Object.fromEntries(given.filter(([field]) => PLAIN_FIELDS.has(field))),
    ...(changed.length > 0 && { changed }),
  };
}
