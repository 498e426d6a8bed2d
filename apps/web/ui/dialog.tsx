import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { createContext, type ReactElement, type ReactNode, use, useRef, useState } from "react";
import { Button } from "./button.tsx";
import { Form, type FormProps } from "./form.tsx";
import { confirmDiscarding } from "./leaving.ts";

export const OVERLAY = "fixed inset-0 z-40 bg-black/35";
export const WINDOW = "popup fixed inset-x-3 top-[10dvh] mx-auto max-h-[80dvh] max-w-xl rounded-xl";

const NoteUnsaved = createContext<FormProps["onUnsaved"]>(undefined);

interface ModalProps {
  title: string;
  description?: ReactNode;
  /** Without one it is open from the start. */
  trigger?: ReactElement;
  onClose?(): void;
  children(close: () => void): ReactNode;
}

/** Escape and the X ask before they discard what was typed. */
export function Modal({ title, description, trigger, onClose, children }: ModalProps) {
  const [isOpen, setOpen] = useState(!trigger);
  const isUnsaved = useRef(false);
  const noteUnsaved = (is: boolean) => {
    isUnsaved.current = is;
  };
  const change = (wanted: boolean) => {
    noteUnsaved(false);
    setOpen(wanted);
    if (!wanted) onClose?.();
  };
  return (
    <Dialog.Root
      open={isOpen}
      onOpenChange={(wanted) => (wanted || !isUnsaved.current || confirmDiscarding()) && change(wanted)}
    >
      {trigger && <Dialog.Trigger asChild>{trigger}</Dialog.Trigger>}
      <Dialog.Portal>
        <Dialog.Overlay className={OVERLAY} />
        <Dialog.Content
          className={`${WINDOW} overflow-y-auto p-5 outline-none`}
          onInteractOutside={(event) => event.preventDefault()}
        >
          <Dialog.Title className="pr-8 text-base font-semibold wrap-anywhere">{title}</Dialog.Title>
          <Dialog.Description className="mt-1 mb-4 text-muted">{description}</Dialog.Description>
          <NoteUnsaved value={noteUnsaved}>{children(() => change(false))}</NoteUnsaved>
          <Dialog.Close asChild>
            <Button look="quiet" aria-label="Close" icon={X} className="absolute top-4 right-3" />
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Closes its dialog when it has been taken. */
export function DialogForm({ close, onSubmit, ...form }: FormProps & { close(): void }) {
  return (
    <Form
      {...form}
      onUnsaved={use(NoteUnsaved)}
      beside={<Button onClick={close}>Cancel</Button>}
      onSubmit={async (...given) => {
        await onSubmit(...given);
        close();
      }}
    />
  );
}

type FormDialogProps = Omit<ModalProps, "children"> & FormProps;

/** With no fields, it asks for confirmation. */
export function FormDialog({ title, description, trigger, onClose, ...form }: FormDialogProps) {
  return (
    <Modal {...{ title, description, trigger, onClose }}>{(close) => <DialogForm {...form} close={close} />}</Modal>
  );
}
