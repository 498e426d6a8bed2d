const FENCE = /^([ \t]{0,12})(`{3,20}(?!`)|~{3,20}(?!~))(.*)$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
const MAX_INFO_CHARACTERS = 40;
/** Room for a fence's opening and closing lines. */
const FENCE_ROOM = 120;

/** What must be written around lines when a cut falls among them. */
interface Frame {
  opening: string;
  /** Empty for a table. */
  closing: string;
}

/** Text that stays in one part, and the frame that is still open after it. */
interface Piece {
  text: string;
  frame?: Frame;
}

function frameAfter(frame: Frame | undefined, line: string, previous: string, maxOpening: number): Frame | undefined {
  const [, indent = "", marks, info = ""] = FENCE.exec(line.trimEnd()) ?? [];
  if (frame?.closing) {
    const isClosing = marks?.startsWith(frame.closing.trim()) && !info;
    return isClosing && indent.length < frame.closing.search(/\S/) + 4 ? undefined : frame;
  }
  if (marks && (marks[0] === "~" || !info.includes("`")))
    return {
      opening: `${indent}${marks}${info.slice(0, MAX_INFO_CHARACTERS).toWellFormed()}\n`,
      closing: indent + marks,
    };
  if (frame) return line.includes("|") ? frame : undefined;
  const header = previous + line;
  const isHeader = header.length <= maxOpening && previous.includes("|") && TABLE_RULE.test(line);
  return isHeader ? { opening: header, closing: "" } : undefined;
}

/** After a space if one is near, and never inside a character or where the rest would read as a fence. */
function cutOf(line: string, room: number): number {
  const afterSpace = line.slice(0, room).lastIndexOf(" ") + 1;
  let cut = afterSpace > room / 2 ? afterSpace : room;
  while (cut > room / 4 && /^\s*(```|~~~)/.test(line.slice(cut, cut + 20))) cut--;
  return line.slice(0, cut).isWellFormed() ? cut : cut - 1;
}

function toPieces(markdown: string, maxCharacters: number): Piece[] {
  const pieces: Piece[] = [];
  let frame: Frame | undefined;
  let previous = "";
  for (const line of markdown.split(/(?<=\n)/)) {
    const before = frame;
    frame = frameAfter(before, line, previous, maxCharacters / 3);
    // A fence's first line stays with the next, its last line with the one before, and a table's rule with its header.
    const last = pieces.at(-1);
    const isEdge = before ? before.closing && (!frame || previous === before.opening) : frame && !frame.closing;
    const room = maxCharacters - FENCE_ROOM - (before && !before.closing ? before.opening.length : 0);
    previous = line;
    if (last && isEdge && last.text.length + line.length <= room) {
      pieces[pieces.length - 1] = { text: last.text + line, frame };
      continue;
    }
    let rest = line;
    while (rest.length > room) {
      const cut = cutOf(rest, room);
      pieces.push({ text: rest.slice(0, cut), frame });
      rest = rest.slice(cut);
    }
    pieces.push({ text: rest, frame });
  }
  return pieces;
}

/**
 * Splits between lines where it can. A code fence is closed at the end of one part and reopened in the next, and a
 * table's header is repeated. `maxCharacters` must be 300 or more.
 */
export function splitMarkdown(markdown: string, maxCharacters: number): string[] {
  const parts: string[] = [];
  let part = "";
  let open: Frame | undefined;
  for (const { text, frame } of toPieces(markdown, maxCharacters)) {
    if (part.length + text.length + (frame?.closing ? frame.closing.length + 1 : 0) > maxCharacters) {
      parts.push(open?.closing ? `${part}${part.endsWith("\n") ? "" : "\n"}${open.closing}` : part);
      part = open && (open.closing || frame === open) ? open.opening : "";
    }
    part += text;
    open = frame;
  }
  return [...parts, part].filter((text) => text.trim());
}
