import { hashKey } from "@tanstack/react-query";

/** Only those of a form's values that differ from what it began with, and that as the `base` for the hub to check. */
export function editOf<Values extends object, Base extends Record<keyof Values, unknown>>(base: Base, values: Values) {
  const changed = (Object.keys(values) as (keyof Values)[]).filter(
    (field) => hashKey([values[field]]) !== hashKey([base[field]]),
  );
  const pick = (from: Base | Values) => Object.fromEntries(changed.map((field) => [field, from[field]]));
  return { ...(pick(values) as Partial<Values>), base: pick(base) as Partial<Pick<Base, keyof Values>> };
}
