import { type ReactElement, type ReactNode, useState } from "react";
import { DialogForm, Modal } from "./dialog.tsx";
import type { Fields, FormProps } from "./form.tsx";

interface EditFormProps<Value> extends Pick<FormProps, "isReadOnly"> {
  latest: Value;
  onSubmit(fields: Fields, data: FormData, base: Value): unknown;
  children(base: Value): ReactNode;
}

function EditForm<Value>({ latest, onSubmit, children, ...form }: EditFormProps<Value> & { close(): void }) {
  const [base] = useState(latest);
  return (
    <DialogForm {...form} onSubmit={(fields, data) => onSubmit(fields, data, base)}>
      {children(base)}
    </DialogForm>
  );
}

type EditDialogProps<Value> = EditFormProps<Value> & { title: string; description?: string; trigger: ReactElement };

/** Edits a value as it was when the dialog opened, whatever the page learns meanwhile. */
export function EditDialog<Value>({ title, description, trigger, ...form }: EditDialogProps<Value>) {
  return <Modal {...{ title, description, trigger }}>{(close) => <EditForm {...form} close={close} />}</Modal>;
}
