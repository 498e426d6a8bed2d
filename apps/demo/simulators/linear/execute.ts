import { Kind, parse, type SelectionSetNode, valueFromASTUntyped } from "graphql";

type Fields = Record<string, unknown>;

/** Runs a GraphQL document on plain objects, with no schema. A function is called with the field's arguments. */
export function execute(source: string, variables: Fields, root: object): unknown {
  const { definitions } = parse(source);
  const fragments = definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);

  function select(value: unknown, wanted: SelectionSetNode | undefined): unknown {
    if (value === undefined || value === null || !wanted) return value ?? null;
    if (Array.isArray(value)) return value.map((item) => select(item, wanted));
    const parts = wanted.selections.map((selection) => {
      if (selection.kind === Kind.INLINE_FRAGMENT) return select(value, selection.selectionSet);
      const name = selection.name.value;
      if (selection.kind === Kind.FRAGMENT_SPREAD)
        return select(value, fragments.find((fragment) => fragment.name.value === name)?.selectionSet);
      if (value === root && !(name in root)) throw new Error(`The simulator does not have ${name}`);
      const field = (value as Fields)[name];
      const given = (selection.arguments ?? []).map((one) => [
        one.name.value,
        valueFromASTUntyped(one.value, variables),
      ]);
      const resolved = typeof field === "function" ? field(Object.fromEntries(given)) : field;
      return { [selection.alias?.value ?? name]: select(resolved, selection.selectionSet) };
    });
    return Object.assign({}, ...parts);
  }
  return select(root, definitions.find((definition) => definition.kind === Kind.OPERATION_DEFINITION)?.selectionSet);
}
