import { escapeMrkdwn } from "./mrkdwn.ts";

/** Any block or element of Block Kit. Slack adds kinds, so an unknown one gives whatever text it has. */
interface Node {
  type?: string;
  text?: string | Node;
  elements?: Node[];
  fields?: Node[];
  rows?: Node[][];
  url?: string;
  name?: string;
  user_id?: string;
  channel_id?: string;
  usergroup_id?: string;
  range?: string;
  alt_text?: string;
  fallback?: string;
  style?: string | { code?: boolean; strike?: boolean };
  indent?: number;
  offset?: number;
  border?: number;
}

const all = (nodes: Node[] | undefined): string[] => (Array.isArray(nodes) ? nodes.map(render) : []);
const lines = (texts: string[]): string => texts.filter(Boolean).join("\n");
const quoted = (text: string): string => text.replace(/^/gm, "&gt; ");

function textOf({ type, text = "" }: Node): string {
  if (typeof text !== "string") return render(text);
  return type === "mrkdwn" ? text : escapeMrkdwn(text);
}

function fenced(code: string): string {
  const marks = code.includes("```") ? "``````" : "```";
  return `${marks}\n${code}\n${marks}`;
}

function list({ elements, style, indent = 0, offset = 0, border }: Node): string {
  const bullet = (at: number) => "    ".repeat(indent) + (style === "ordered" ? `${offset + at + 1}.` : "-");
  const items = lines(all(elements).map((item, at) => `${bullet(at)} ${item}`));
  return border ? quoted(items) : items;
}

function table({ rows = [] }: Node): string {
  const row = (cells: string[]) =>
    `| ${cells.map((cell) => cell.replace(/\s+/g, " ").replaceAll("|", "\\|")).join(" | ")} |`;
  const [header = [], ...rest] = rows.map(all);
  return lines([header, header.map(() => "---"), ...rest].map(row));
}

const RENDERERS: Record<string, (node: Node) => string> = {
  rich_text: (node) =>
    all(node.elements)
      .map((text) => text.replace(/\n$/, ""))
      .join("\n"),
  rich_text_section: (node) => all(node.elements).join(""),
  rich_text_quote: (node) => quoted(all(node.elements).join("")),
  rich_text_preformatted: (node) => fenced(all(node.elements).join("")),
  rich_text_list: list,
  table,
  user: (node) => `<@${node.user_id}>`,
  channel: (node) => `<#${node.channel_id}>`,
  usergroup: (node) => `@${node.usergroup_id}`,
  broadcast: (node) => `@${node.range}`,
  emoji: (node) => `:${node.name}:`,
};

function render(node: Node | null): string {
  if (!node) return "";
  const address = node.url && escapeMrkdwn(node.url).replaceAll("|", "%7C");
  const text =
    RENDERERS[node.type ?? ""]?.(node) ??
    (address
      ? `<${address}|${textOf(node)}>`
      : lines([
          textOf(node),
          ...all(node.fields),
          ...all(node.elements),
          escapeMrkdwn(node.alt_text ?? node.fallback ?? ""),
        ]));
  const { code, strike } = (typeof node.style === "object" && node.style) || {};
  const marked = code ? `\`${text}\`` : text;
  return strike ? marked.replace(/\S(.*\S)?/g, "~~$&~~") : marked;
}

export const isRichText = (block: unknown): boolean => (block as Node | null)?.type === "rich_text";

/** What blocks say, in Slack's markup. */
export function blocksToMrkdwn(blocks: unknown[] = []): string {
  return lines(all(blocks as Node[]));
}
