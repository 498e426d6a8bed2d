const FENCE = /^\s*(`{3,20}|~{3,20})(.*)$/;
const MAX_INFO_CHARACTERS = 40;
/** Room for a fence's opening and closing lines. */
const FENCE_ROOM = 100;

function* fittingLines(markdown: string, maxCharacters: number): Generator<{ line: string; isWhole: boolean }> {
  for (let rest of markdown.split(/(?<=\n)/)) {
    const isWhole = rest.length <= maxCharacters;
    while (rest.length > maxCharacters) {
      const afterSpace = rest.lastIndexOf(" ", maxCharacters - 1) + 1;
      const hardCut = rest.slice(0, maxCharacters).isWellFormed() ? maxCharacters : maxCharacters - 1;
      const cut = afterSpace > maxCharacters / 2 ? afterSpace : hardCut;
      yield { line: rest.slice(0, cut), isWhole };
      rest = rest.slice(cut);
    }
    yield { line: rest, isWhole };
  }
}

/** Splits between lines where it can. A code fence is closed at the end of one part and reopened in the next. */
export function splitMarkdown(markdown: string, maxCharacters: number): string[] {
  const parts: string[] = [];
  let part = "";
  let open: { marks: string; info: string } | undefined;
  for (const { line, isWhole } of fittingLines(markdown, maxCharacters - FENCE_ROOM)) {
    if (part && part.length + line.length > maxCharacters - FENCE_ROOM / 4) {
      parts.push(open ? `${part}${part.endsWith("\n") ? "" : "\n"}${open.marks}` : part);
      part = open ? `${open.marks}${open.info}\n` : "";
    }
    part += line;
    const [, marks, info = ""] = (isWhole && FENCE.exec(line.trimEnd())) || [];
    if (marks && !open && !info.includes("`")) open = { marks, info: info.slice(0, MAX_INFO_CHARACTERS) };
    else if (marks && open && marks.startsWith(open.marks) && !info) open = undefined;
  }
  return [...parts, part].filter((text) => text.trim());
}
