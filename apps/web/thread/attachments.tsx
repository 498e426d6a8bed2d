import { useQuery } from "@tanstack/react-query";
import { Paperclip } from "lucide-react";
import { call, type Output } from "../api/client.ts";
import { operationQuery } from "../api/queries.ts";
import { bytes } from "../text/format.ts";
import { attempt, Button } from "../ui/button.tsx";

export type Attachment = Output<"attachments.upload">;

/** Not SVG, which can hold a script. */
const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

async function save({ id, name }: Attachment): Promise<void> {
  const { base64 } = await call("attachments.download", { attachmentId: id });
  const content = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function AttachedFile({ attachment }: { attachment: Attachment }) {
  const { id, name, mimeType } = attachment;
  const { data } = useQuery({
    ...operationQuery("attachments.download", { attachmentId: id }),
    enabled: PICTURE.test(mimeType),
    staleTime: "static",
  });
  return data ? (
    <button type="button" title={`Save ${name}`} onClick={() => attempt(() => save(attachment))}>
      <img src={`data:${mimeType};base64,${data.base64}`} alt={name} className="max-h-64 rounded-md border" />
    </button>
  ) : (
    <Button icon={Paperclip} action={() => save(attachment)} className="max-w-full">
      <span className="truncate">{name}</span> <span className="font-normal text-muted">{bytes(attachment.bytes)}</span>
    </Button>
  );
}

export function Attachments({ attachments = [] }: { attachments?: Attachment[] }) {
  return (
    attachments.length > 0 && (
      <div className="mt-2 flex flex-wrap items-start gap-2">
        {attachments.map((attachment) => (
          <AttachedFile key={attachment.id} attachment={attachment} />
        ))}
      </div>
    )
  );
}
