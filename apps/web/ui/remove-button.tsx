import { Trash2 } from "lucide-react";
import { IconButton } from "./button.tsx";
import { FormDialog } from "./dialog.tsx";

export function RemoveButton({
  name,
  consequence,
  onRemove,
}: {
  name: string;
  consequence?: string;
  onRemove(): unknown;
}) {
  return (
    <FormDialog
      trigger={<IconButton label={`Delete ${name}`} icon={Trash2} />}
      title={`Delete ${name}?`}
      description={consequence ?? "This cannot be undone."}
      submit="Delete"
      onSubmit={onRemove}
    />
  );
}
