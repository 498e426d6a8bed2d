import { useMemo } from "react";
import { Decoration, Diff, type FileData, Hunk, markEdits, parseDiff, tokenize } from "react-diff-view";
import "react-diff-view/style/index.css";
import { Fold } from "../ui/fold.tsx";
import "./diff.css";

/** Longer files, and those beyond the first few, start folded. */
const OPEN_LINES = 400;
const OPEN_FILES = 20;

function Hunks({ file }: { file: FileData }) {
  const tokens = useMemo(() => tokenize(file.hunks, { enhancers: [markEdits(file.hunks)] }), [file]);
  if (file.hunks.length === 0) return <p className="px-3 py-2 text-muted">No lines to show.</p>;
  return (
    <Diff viewType="unified" diffType={file.type} hunks={file.hunks} tokens={tokens}>
      {(hunks) =>
        hunks.flatMap((hunk) => [
          <Decoration key={`above ${hunk.content}`}>{hunk.content}</Decoration>,
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}

function pathOf({ type, oldPath, newPath }: FileData): string {
  if (type === "rename") return `${oldPath} → ${newPath}`;
  return type === "delete" ? oldPath : newPath;
}

/** The parser misreads a name with a space in it, when the file has no lines to show. */
const UNCHANGED_PATH = /^diff --git a\/(.+) b\/\1\n/;

const readFiles = (patch: string) =>
  patch
    .split(/(?<=\n)(?=diff --git )/)
    .flatMap((part) => parseDiff(part).map((file) => ({ file, path: UNCHANGED_PATH.exec(part)?.[1] ?? pathOf(file) })));

/** A patch in git's format. */
export default function Patch({ patch }: { patch: string }) {
  const files = useMemo(() => readFiles(patch), [patch]);
  return (
    <div className="space-y-2">
      {files.map(({ file, path }, index) => {
        const lines = file.hunks.flatMap(({ changes }) => changes);
        const summary = (
          <>
            <span className="mr-auto truncate font-mono text-xs text-ink">{path}</span>
            <span className="text-xs text-good">+{lines.filter(({ type }) => type === "insert").length}</span>
            <span className="text-xs text-bad">−{lines.filter(({ type }) => type === "delete").length}</span>
          </>
        );
        return (
          <div key={`${file.type} ${path}`} className="overflow-hidden rounded-lg border">
            <Fold
              summary={summary}
              className="h-8 bg-inset px-2"
              startsOpen={index < OPEN_FILES && lines.length <= OPEN_LINES}
            >
              <Hunks file={file} />
            </Fold>
          </div>
        );
      })}
    </div>
  );
}
