import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { operations } from "../apps/api/operations.ts";
import { declareTool } from "../core/agent/tool.ts";
import { useWorld } from "./support/world.ts";

const world = useWorld();
const root = join(import.meta.dirname, "..");

const cell = (text) => text.replaceAll("|", "\\|").replace(/\s+/g, " ");
const fieldsOf = ({ properties = {}, required = [] }) =>
  Object.keys(properties)
    .map((name) => `\`${name}${required.includes(name) ? "" : "?"}\``)
    .join(" ");

function renderReference() {
  const operationRows = Object.keys(operations)
    .sort()
    .map((name) => {
      const { route, meta, inputSchema } = operations[name]["~orpc"];
      const fields = fieldsOf(z.toJSONSchema(inputSchema, { io: "input", unrepresentable: "any" }));
      return `| \`${name}\`${meta.access === "admin" ? " (admin)" : ""} | ${fields} | ${cell(route.summary)} |`;
    });
  const toolRows = world.hub.tools
    .map(declareTool)
    .map(
      ({ name, parameters, description }) =>
        `| \`${name}\` | ${fieldsOf(parameters)} | ${cell(description.split(/(?<=\.)\s/)[0])} |`,
    );
  return `# Reference

Written from the definitions by \`npm run reference\`. \`?\` marks an optional field. A running hub has every field's type
and limits, and each answer's shape, at \`/api/v1/openapi.json\`.

## Operations

Call one with \`POST /api/v1/NAME\`, \`rouse invoke NAME\` or MCP. A \`projectId\` also takes the project's key, and a
\`threadId\` the thread's code.

| Operation | Input | Does |
| --- | --- | --- |
${operationRows.join("\n")}

## The agent's tools

A thread gets those that its trust level and kind allow, and also \`load_skill\` and its project's MCP tools.

| Tool | Input | Does |
| --- | --- | --- |
${toolRows.join("\n")}
`;
}

test("the reference matches the definitions", async () => {
  await expect(renderReference()).toMatchFileSnapshot("../docs/reference.md");
});

const pages = globSync(["README.md", "docs/*.md"], { cwd: root });
const read = (page) => readFileSync(join(root, page), "utf8");
const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link between pages leads to a file and a heading", () => {
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\(([\w./-]*)(?:#([\w-]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the README lists every page", () => {
  expect(pages.filter((page) => page !== "README.md" && !read("README.md").includes(`(${page})`))).toEqual([]);
});
