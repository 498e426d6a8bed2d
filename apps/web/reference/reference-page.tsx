import { useSuspenseQuery } from "@tanstack/react-query";
import { useState } from "react";
import { requestJson } from "../api/client.ts";
import { Log } from "../text/log.tsx";
import { Fold } from "../ui/fold.tsx";
import { Badge, Logo } from "../ui/marks.tsx";
import { Section } from "../ui/page.tsx";
import { fieldsOf, type Schema, SchemaFields } from "./schema.tsx";

const DOCUMENT = "/api/v1/openapi.json";

type Body = { content?: Record<string, { schema: Schema }> };
interface Operation {
  summary: string;
  description?: string;
  requestBody?: Body;
  responses: Record<string, Body>;
}

const schemaOf = (body?: Body): Schema => Object.values(body?.content ?? {})[0]?.schema ?? {};

function example(name: string, input: Schema): string {
  const needed = fieldsOf(input)
    .filter(({ isRequired }) => isRequired)
    .map((field) => [field.name, "…"]);
  return `curl ${location.origin}/api/v1/${name} \\\n  -H "Authorization: Bearer $ROUSE_TOKEN" \\\n  --json '${JSON.stringify(Object.fromEntries(needed))}'`;
}

function OperationDetails({ name, operation }: { name: string; operation: Operation }) {
  const parts = { Input: schemaOf(operation.requestBody), Output: schemaOf(operation.responses["200"]) };
  return (
    <div className="space-y-4 px-4 pb-4">
      <div className="grid gap-4 sm:grid-cols-2">
        {Object.entries(parts).map(([title, schema]) => (
          <div key={title} className="min-w-0">
            <h3 className="mb-2 font-medium">{title}</h3>
            {fieldsOf(schema).length > 0 ? (
              <SchemaFields schema={schema} isInput={title === "Input"} />
            ) : (
              <p className="text-xs text-muted">No fields</p>
            )}
          </div>
        ))}
      </div>
      <Log text={example(name, parts.Input)} />
    </div>
  );
}

export default function ReferencePage() {
  const { paths } = useSuspenseQuery({
    queryKey: [DOCUMENT],
    queryFn: () => requestJson<{ paths: Record<string, { post: Operation }> }>(DOCUMENT),
  }).data;
  const [filter, setFilter] = useState("");
  const shown = Object.entries(paths)
    .map(([path, { post }]) => ({ name: path.slice(1), operation: post }))
    .filter(({ name, operation }) => `${name} ${operation.summary}`.toLowerCase().includes(filter.toLowerCase()))
    .sort((left, right) => left.name.localeCompare(right.name));
  return (
    <main className="mx-auto max-w-4xl space-y-8 px-4 py-10">
      <title>API reference · Rouse</title>
      <header className="space-y-3">
        <h1 className="flex items-center gap-2.5 text-xl font-semibold tracking-tight">
          <Logo className="size-7" /> API reference
        </h1>
        <p className="text-muted">
          Each operation is a POST of JSON to /api/v1/NAME, with an{" "}
          <a href="/settings/account" className="link">
            API token
          </a>
          . An error has a code and a message. The same operations are in the{" "}
          <a href={DOCUMENT} className="link">
            OpenAPI document
          </a>
          , and are MCP tools at {location.origin}/mcp.
        </p>
        <input
          type="search"
          aria-label="Filter operations"
          placeholder="Filter operations…"
          className="control"
          onChange={({ target }) => setFilter(target.value)}
        />
      </header>
      {[...Map.groupBy(shown, ({ name }) => name.split(".")[0] ?? "")].map(([noun, group]) => (
        <Section key={noun} title={noun}>
          <ul className="card">
            {group.map(({ name, operation }) => (
              <li key={name}>
                <Fold
                  className="px-3 py-2.5 max-sm:flex-wrap"
                  summary={
                    <>
                      <code className="shrink-0 font-mono text-xs font-semibold text-ink">{name}</code>
                      <span className="mr-auto max-sm:order-last max-sm:w-full">{operation.summary}</span>
                      {operation.description && <Badge>{operation.description}</Badge>}
                    </>
                  }
                >
                  <OperationDetails {...{ name, operation }} />
                </Fold>
              </li>
            ))}
          </ul>
        </Section>
      ))}
    </main>
  );
}
