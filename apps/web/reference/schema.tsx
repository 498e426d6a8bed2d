import { Badge } from "../ui/marks.tsx";

export interface Schema {
  type?: string;
  description?: string;
  format?: string;
  const?: unknown;
  default?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

const choicesOf = (schema: Schema): Schema[] | undefined => schema.anyOf ?? schema.oneOf;

function typeOf(schema: Schema): string {
  const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  const choices = choicesOf(schema);
  if (choices) return [...new Set(choices.map(typeOf))].join(" | ");
  return schema.items ? `list of ${typeOf(schema.items)}` : (schema.format ?? schema.type ?? "any");
}

/** The fields of an object, or of the objects in a list, a map or a union. */
export function fieldsOf(schema: Schema): { name: string; schema: Schema; isRequired: boolean }[] {
  const { properties, items, additionalProperties: values, required } = schema;
  if (properties)
    return Object.entries(properties).map(([name, field]) => ({
      name,
      schema: field,
      isRequired: required?.includes(name) ?? false,
    }));
  if (typeof values === "object" && values.type) return [{ name: "NAME", schema: values, isRequired: false }];
  const nested = (items ? [items] : (choicesOf(schema) ?? [])).flatMap(fieldsOf);
  return [...new Map(nested.map((field) => [field.name, field])).values()];
}

export function SchemaFields({ schema, isInput }: { schema: Schema; isInput?: boolean }) {
  return (
    <ul className="space-y-1.5">
      {fieldsOf(schema).map(({ name, schema: field, isRequired }) => (
        <li key={name}>
          <div className="flex flex-wrap items-baseline gap-x-2 text-xs">
            <code className="font-mono font-semibold">{name}</code>
            <span className="text-muted wrap-anywhere">
              {typeOf(field)}
              {field.default !== undefined && `, ${JSON.stringify(field.default)} unless given`}
            </span>
            {isInput && isRequired && <Badge tone="accent">required</Badge>}
          </div>
          {field.description && <p className="text-xs text-muted">{field.description}</p>}
          {fieldsOf(field).length > 0 && (
            <div className="mt-1.5 border-l pl-3">
              <SchemaFields schema={field} isInput={isInput} />
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
