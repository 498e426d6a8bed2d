import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { Button } from "./button.tsx";
import { Modal } from "./dialog.tsx";

export async function copyText(text: string): Promise<void> {
  // A page that is served without TLS has no `navigator.clipboard`.
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const fill = (event: ClipboardEvent) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!isCopied) throw new Error("The browser did not allow copying.");
}

interface CopyableProps {
  label: string;
  text: string;
}

export function Copyable({ label, text }: CopyableProps) {
  const [isCopied, setCopied] = useState(false);
  return (
    <div className="flex items-center gap-2">
      <input
        readOnly
        aria-label={label}
        value={text}
        onFocus={({ target }) => target.select()}
        className="control font-mono text-xs"
      />
      <Button icon={isCopied ? Check : Copy} action={() => copyText(text).then(() => setCopied(true))}>
        Copy
      </Button>
    </div>
  );
}

/** For a link or a token that the hub cannot show again. */
export function ShownOnce({
  label,
  text,
  ...modal
}: CopyableProps & { title: string; description: string; onClose(): void }) {
  return <Modal {...modal}>{() => <Copyable label={label} text={text} />}</Modal>;
}
