import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { type Fields, Form, type FormProps } from "./form.tsx";
import { Notice } from "./marks.tsx";

interface PageFormProps<Value> extends Pick<FormProps, "done" | "isReadOnly"> {
  latest: Value;
  onSubmit(fields: Fields, data: FormData, base: Value): unknown;
  /** What to say when someone else has saved meanwhile. */
  overtaken: string;
  children(base: Value): ReactNode;
}

/** Hidden during a save, when the newer value is the form's own. */
export function Overtaken({ children }: { children: string }) {
  return (
    <div className="in-aria-busy:hidden">
      <Notice>{children}</Notice>
    </div>
  );
}

/** A long form. It shows the latest that the hub has until it is edited, and then stays put. */
export function PageForm<Value>({ latest, onSubmit, overtaken, children, ...form }: PageFormProps<Value>) {
  const [edited, setEdited] = useState<Value>();
  const [restarts, setRestarts] = useState(0);
  const base = edited ?? latest;
  const content = JSON.stringify(base);
  function restart() {
    setEdited(undefined);
    setRestarts((count) => count + 1);
  }
  return (
    <Form
      {...form}
      key={`${restarts} ${content}`}
      onUnsaved={(isUnsaved) => setEdited(isUnsaved ? base : undefined)}
      onSubmit={async (fields, data) => {
        await onSubmit(fields, data, base);
        restart();
      }}
      keepsButtonsInView={edited !== undefined}
      beside={edited !== undefined && <Button onClick={restart}>Discard changes</Button>}
    >
      <div className="space-y-8">{children(base)}</div>
      {JSON.stringify(latest) !== content && <Overtaken>{overtaken}</Overtaken>}
    </Form>
  );
}
