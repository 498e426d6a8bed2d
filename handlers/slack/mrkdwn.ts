const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
// Apps do not always escape their text, so `List<String>` must not be taken for a link.
const TOKEN = /<((?:[@#!]|[a-zA-Z][\w+.-]*:)[^<>|]+)(?:\|([^<>]*))?>/g;
const REFERENCE = /<([@#])([A-Z0-9]+)>/g;

/** Text that Slack shows as it is, with no link or ping in it. */
export const escapeMrkdwn = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function plainToken(target: string, label: string | undefined): string {
  if (/^[@#]/.test(target)) return `<${target}>`;
  if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
  // Slack turns anything that looks like an address, even `main.py`, into a link to it.
  if (!label || target.replace(/^(https?:\/\/|mailto:|tel:)/, "") === label) return label || target;
  const isShortened = label.includes("…") && target.includes(label.split("/", 1)[0] ?? "");
  return label === target || isShortened ? target : `[${label}](${target})`;
}

/** Slack's markup as it was typed. People and channels stay `<@ID>` and `<#ID>`, so that no name can act as a directive. */
export function plainText(mrkdwn: string): string {
  return mrkdwn
    .replace(TOKEN, (_, target, label) => plainToken(target, label))
    .replace(/&(amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}

export const referencedIds = (text: string): string[] => [...text.matchAll(REFERENCE)].map(([, , id = ""]) => id);

export function withNames(text: string, names: Map<string, string | undefined>): string {
  return text.replace(REFERENCE, (_, sign, id) => sign + (names.get(id) ?? id).replace(/[<>]/g, ""));
}
