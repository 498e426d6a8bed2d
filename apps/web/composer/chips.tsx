import { Paperclip, X } from "lucide-react";
import { Link } from "wouter";
import { useAnswerSoon, useProjects } from "../api/queries.ts";
import { threadPath } from "../shell/places.ts";
import { THREAD_CODE } from "../text/markdown.tsx";
import { StatusIcon } from "../thread/status.tsx";
import { Spinner } from "../ui/button.tsx";
import type { Upload } from "./use-uploads.ts";

const CHIP = "flex h-6 max-w-64 items-center gap-1.5 rounded-md border bg-inset px-1.5 text-xs";
const MAX_LINKS = 8;

function ThreadChip({ code }: { code: string }) {
  const thread = useAnswerSoon("threads.inspect", { threadId: code });
  return (
    thread && (
      <Link href={threadPath(code)} className={CHIP}>
        <StatusIcon thread={thread} />
        <span className="shrink-0 text-muted">{code}</span>
        <span className="truncate">{thread.title}</span>
      </Link>
    )
  );
}

/** The files that go with a message, and the threads that it names. */
export function Chips({ text, uploads, onRemove }: { text: string; uploads: Upload[]; onRemove(key: number): void }) {
  const keys = useProjects().map(({ key }) => key);
  const codes = new Set(
    [...text.matchAll(THREAD_CODE)].flatMap(([, code = "", key = ""]) => (keys.includes(key) ? [code] : [])),
  );
  return (
    <div className="flex flex-wrap gap-1.5 px-2.5 pt-2.5 empty:hidden">
      {uploads.map(({ key, name, id }) => (
        <span key={key} className={CHIP}>
          {id ? <Paperclip /> : <Spinner />}
          <span className="truncate">{name}</span>
          <button
            type="button"
            aria-label={`Remove ${name}`}
            onClick={() => onRemove(key)}
            className="text-muted hover:text-ink"
          >
            <X />
          </button>
        </span>
      ))}
      {[...codes].slice(0, MAX_LINKS).map((code) => (
        <ThreadChip key={code} code={code} />
      ))}
    </div>
  );
}
