import { useRef, useState } from "react";

/** The rows of a form's list, each with a key that lets its fields keep their text when another row is removed. */
export function useRowList<Value>(initial: Value[]) {
  const [rows, setRows] = useState(initial.map((value, key) => ({ value, key })));
  const nextKey = useRef(initial.length);
  return {
    rows,
    add: (value: Value) => setRows([...rows, { value, key: nextKey.current++ }]),
    remove: (key: number) => setRows(rows.filter((row) => row.key !== key)),
  };
}

/** The values of the fields that each row repeats, row by row. */
export function readRows<Name extends string>(data: FormData, prefix: string, names: Name[]): Record<Name, string>[] {
  return data.getAll(`${prefix} ${names[0]}`).map((_, row) => {
    const fields = names.map((name) => [name, String(data.getAll(`${prefix} ${name}`)[row])]);
    return Object.fromEntries(fields);
  });
}
