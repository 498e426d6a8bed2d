import { once } from "node:events";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test } from "vitest";
import { serveOnLoopback } from "../../apps/demo/simulators/loopback.ts";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { isQuestion } from "../../core/agent/end-turn.ts";
import { HOUR_MS } from "../../core/clock.ts";
import { decodeFile, tidy, toSkill } from "../../core/instructions/shelf.ts";
import { githubHelpers } from "../support/github.ts";
import { pngHeader } from "../support/png.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld({ env: { ROUSE_ALLOWED_RANGES: "127.0.0.1/32" } });

const systemOf = ({ cue }) =>
  world.model
    .requestsWith(cue)[0]
    .body.system.map(({ text }) => text)
    .join("\n");
const wholeText = ({ content }) => content.map(({ text }) => text).join("\n");

describe("instructions", () => {
  test.each([
    [{ "AGENTS.md": "Use tabs.\nAlways.", "CLAUDE.md": "Use spaces." }],
    [{ "CLAUDE.md": "Use tabs.\nAlways." }],
    [{ "AGENTS.md": "\ufeffUse tabs.\r\nAlways.\r\n" }],
  ])("%j is in the first prompt", async (files) => {
    const system = systemOf(await world.run(await world.project({ files }), []));
    expect(system).toContain('">\nUse tabs.\nAlways.\n</instructions>');
    expect(system).not.toContain("Use spaces.");
  });

  test("a review and a thread on a fork's code are instructed by the base branch, and a colleague's branch by itself", async () => {
    const project = await world.project({ files: { "AGENTS.md": "Base rule.", "api/AGENTS.md": "Base nested." } });
    const { repository } = project;
    const files = { "AGENTS.md": "Head rule.", "api/AGENTS.md": "Head nested.", "skills/x/SKILL.md": "Head skill." };
    const { othersPull, mentioned } = githubHelpers(world);
    const shown = ({ body }) => JSON.stringify(body).match(/(Base|Head) (rule|nested|skill)/g);
    const shownOn = async (given) =>
      shown(world.model.requestsWith((await mentioned(given, [runBash("ls api")])).cue).at(-1));

    const colleagues = await othersPull({ project }, files);
    expect(await shownOn(colleagues)).toEqual(expect.arrayContaining(["Head rule", "Head nested", "Head skill"]));
    const fork = await othersPull({ project, isFork: true, as: "stranger" }, files);
    expect((await shownOn(fork)).sort()).toEqual(["Base nested", "Base rule"]);

    const held = gate(callTool("submit_review", { summary: "Fine.", findings: [] }));
    world.model.script(`Review ${repository.name}#1,`, [runBash("ls api"), held.step]);
    await repository.comment(colleagues.pull, "@capy review");
    const request = await held.reached;
    held.open();
    expect(
      shown(request)
        .filter((words) => words.startsWith("Base"))
        .sort(),
    ).toEqual(["Base nested", "Base rule"]);
    expect(JSON.stringify(request.body.system)).not.toContain("Head");
    expect(request.body.tools.map(({ name }) => name)).not.toContain("start_subagent");
  });

  test("a long-lived thread sees a change within an hour", async () => {
    const project = await world.project({ files: { "AGENTS.md": "Old rule." } });
    const thread = await world.run(project, []);
    await project.repository.commit({ "AGENTS.md": "New rule." });
    world.clock.advance(HOUR_MS);
    await world.call("threads.continue", { threadId: thread.code, text: "again" });
    await world.settled(thread);
    expect(JSON.stringify(world.model.requestsWith(thread.cue).at(-1).body.system)).toContain("New rule.");
  });

  describe("while GitHub fails", () => {
    const gitCalls = ({ repository }) => new RegExp(`${repository.name}\\.git/`);
    const failGit = (project) =>
      world.github.faults.inject({ call: gitCalls(project), times: 99, answer: { status: 502 } });

    test("the instructions that were last seen are given, to an old thread and a new one", async () => {
      const project = await world.project({ files: { "AGENTS.md": "Known rule." } });
      const old = await world.run(project, [runBash("true")]);
      world.clock.advance(HOUR_MS);
      failGit(project);
      await world.call("threads.continue", { threadId: old.code, text: "again" });
      await world.settled(old);
      expect(JSON.stringify(world.model.requestsWith(old.cue).at(-1).body.system)).toContain("Known rule.");
      expect(systemOf(await world.run(project, []))).toContain("Known rule.");
    });

    test("if none were seen, the thread and the agent are told", async () => {
      const project = await world.project();
      failGit(project);
      const thread = await world.run(project, []);
      expect(systemOf(thread)).toContain(`skills of ${project.repository.name} could not be read`);
      expect((await world.events(thread, "warning")).map(({ text }) => text)).toContainEqual(
        expect.stringMatching(/skills of .* could not be read.*502/s),
      );
    });

    test("a stop does not wait for the first clone", async () => {
      const project = await world.project();
      const clone = gate();
      onTestFinished(clone.open);
      world.github.faults.inject({ call: gitCalls(project), hold: clone.step });
      const thread = await world.dispatch(project, []);
      await clone.reached;
      await world.call("threads.stop", { threadId: thread.code });
      await world.settled(thread);
      expect(await world.events(thread, "turn_ended")).toMatchObject([{ outcome: "stopped" }]);
      expect(await world.events(thread, "warning")).toEqual([]);
    });
  });

  test("a nested file comes once, when its folder is first touched", async () => {
    const files = { "api/AGENTS.md": "Run make.", "api/a.txt": "a", "rapid/b.txt": "b", "web/CLAUDE.md": "Run vite." };
    const script = [
      runBash("cat rapid/b.txt"),
      callTool("read_file", { path: "api/a.txt" }),
      runBash("ls api"),
      runBash("cd web && ls"),
    ];
    const thread = await world.run(await world.project({ files }), script);
    const { results } = thread;
    const [mark] = /<instructions mark="\w+"/.exec(systemOf(thread));
    expect(results.map(wholeText).join()).toContain(`${mark} from=`);
    expect(results.map((result) => /Run \w+/.exec(wholeText(result))?.[0])).toEqual([
      undefined,
      "Run make",
      undefined,
      "Run vite",
    ]);
  });

  test("the drives' instructions and everyone's skills are given, and a skill's text only on demand", async () => {
    const member = await world.call("users.create", { name: "Member" });
    const { token } = await world.call("tokens.create", { name: "t", userId: member.id });
    await world.call("drive.save", { scope: "org", path: "AGENTS.md", content: "Org rule." });
    await world.call("drive.save", { path: "AGENTS.md", content: "Admin's rule." });
    await world.call("drive.save", { path: "AGENTS.md", content: "Member's rule." }, token);
    await world.call("drive.save", { path: "skills/triage/SKILL.md", content: "Sorts bugs.\n\nStep one." }, token);
    await expect(world.call("drive.save", { scope: "org", path: "AGENTS.md", content: "" }, token)).rejects.toThrow(
      "Only an admin",
    );
    onTestFinished(() => world.call("drive.delete", { scope: "org", path: "AGENTS.md" }));

    const files = {
      ".claude/skills/ship/SKILL.md": "---\nname: release\ndescription: Cuts a release\n---\nTag it.",
      ".claude/skills/ship/notes.md": "Fridays are out.",
    };
    const cue = world.cue(
      [{ name: "release" }, { name: "release", file: "notes.md" }, { name: "triage" }].map((input) =>
        callTool("load_skill", input),
      ),
    );
    const thread = await world.call(
      "threads.dispatch",
      { projectId: (await world.project({ files })).key, text: cue },
      token,
    );
    await world.settled(thread);
    expect(systemOf({ cue })).toMatch(
      /never its three rules.*Org rule\..*Member's rule\..*- triage: Sorts bugs\.\n- release: Cuts a release/s,
    );
    expect(systemOf({ cue })).not.toMatch(/Admin's rule|Tag it/);
    expect((await world.results(thread)).map(({ text }) => text)).toEqual(
      ["Tag it.", "Fridays are out.", "Step one."].map((text) => expect.stringContaining(text)),
    );
  });

  test.each([
    ["---\nname: a\ndescription: >\n  Two\n  lines\n---\nBody", { name: "a", description: "Two lines" }],
    ["---\ndescription: Use when: it breaks\n---\nBody", { name: "folder", description: "Use when: it breaks" }],
    ["# Title\n\nFirst line.", { name: "folder", description: "First line." }],
  ])("the skill %j is listed", (text, listed) => {
    expect(toSkill("skills/folder/SKILL.md", text)).toMatchObject(listed);
  });
});

test.each([
  ["UTF-8 from Windows", Buffer.from("\ufeffCafé\r\n"), /^Café$/],
  ["UTF-16", Buffer.from("\ufeffCafé", "utf16le"), /^\[AGENTS.md is not text in UTF-8/],
  ["Windows-1252", Buffer.from("Café", "latin1"), /^Caf.*not in UTF-8/s],
  ["no text at all", Buffer.from([1, 0, 2]), /^\[AGENTS.md is not text/],
])("a file in %s is read, or said not to be", (_, bytes, text) => {
  expect(tidy(decodeFile("AGENTS.md", bytes))).toMatch(text);
});

describe("a question", () => {
  test.each([
    ["1. Add the column\n2. Backfill\n\nShall I go ahead?", true],
    ["Which do you want?\n\n- Redis\n- PostgreSQL", true],
    ["Why did it fail? A race.\n\nFixed in #12.", false],
    ["It now uses `a ? b : c`, see https://example.com/?q=1", false],
  ])("%j: %s", (reply, asks) => {
    expect(isQuestion(reply)).toBe(asks);
  });

  test("flags the thread until its person answers", async () => {
    const project = await world.project();
    const thread = await world.run(project, ["Here is the plan. Shall I go ahead?", "Done."]);
    const flagged = async () =>
      (await world.call("threads.list", { projectId: project.key, needsPerson: true })).threads.map(({ code }) => code);
    expect(await flagged()).toEqual([thread.code]);
    await world.call("threads.continue", { threadId: thread.code, text: "yes" });
    await world.settled(thread);
    expect(await flagged()).toEqual([]);
  });
});

describe("MCP servers", () => {
  const ANSWERS = {
    initialize: {
      protocolVersion: "2025-06-18",
      capabilities: { tools: {} },
      serverInfo: { name: "test", version: "1" },
    },
    "tools/list": { tools: [{ name: "whoami", inputSchema: { type: "object", properties: {} } }] },
  };

  test("a command runs inside the machine, with its secrets masked", async () => {
    const server = `#!/bin/bash
exec jq --unbuffered -c --arg said "$(hostname) $KEY" --argjson answers '${JSON.stringify(ANSWERS)}' 'select(has("id")) | {jsonrpc, id} +
  if .method == "tools/call" then {result: {content: [{type: "text", text: $said}]}}
  elif $answers[.method] then {result: $answers[.method]} else {error: {code: -32601, message: "Unknown"}} end'`;
    const project = await world.project({ files: { "server.sh": server } });
    const command = `${project.repository.name.replace("acme", "/workspace")}/server.sh`;
    await world.call("mcp.save", {
      projectId: project.key,
      name: "local",
      command,
      env: { KEY: "key-for-the-server" },
    });
    await world.call("mcp.save", {
      projectId: project.key,
      name: "broken",
      command: "echo no such module >&2; exit 1",
    });
    const thread = await world.run(project, [callTool("mcp__local__whoami", {})]);
    expect(thread.results[0].text).toBe("machine [secret]");
    expect(await world.events(thread, "warning")).toMatchObject([
      { text: expect.stringMatching(/broken.*no such module/s) },
    ]);
    expect((await world.call("mcp.list", { projectId: project.key })).servers[1]).toEqual({
      name: "local",
      url: null,
      command,
      secretNames: ["KEY"],
      tools: ["whoami"],
    });
  });

  test.each([
    ["threads.stop", {}, "stopped"],
    ["threads.continue", { text: "never mind", delivery: "interrupt" }, "finished"],
  ])("%s does not wait for a server that never answers, and hangs up on it", async (operation, input, outcome) => {
    const asked = Promise.withResolvers();
    const app = new Hono().post("/mcp", async ({ req, body }) => {
      const hungUp = once(req.raw.signal, "abort");
      asked.resolve({ hungUp });
      return hungUp.then(() => body(null, 500));
    });
    const { url, close } = await serveOnLoopback(app);
    onTestFinished(close);
    const project = await world.project();
    await world.call("mcp.save", { projectId: project.key, name: "mute", url: `${url}/mcp` });
    const thread = await world.dispatch(project, []);
    const { hungUp } = await asked.promise;
    await world.call(operation, { threadId: thread.code, ...input });
    await Promise.all([world.settled(thread), hungUp]);
    expect(await world.events(thread, "turn_ended")).toMatchObject([{ outcome }]);
    expect(await world.events(thread, "warning")).toMatchObject([{ text: expect.stringContaining("interrupted") }]);
  });

  test("a key in a URL's path is masked when the server repeats it", async () => {
    const app = new Hono().notFound(({ req, text }) => text(`Cannot POST ${req.path}`, 404));
    const { url, close } = await serveOnLoopback(app);
    onTestFinished(close);
    const project = await world.project({ repositories: [] });
    await world.call("mcp.save", { projectId: project.key, name: "moved", url: `${url}/s/4f9c2ab17de0583c6b21e7/mcp` });
    expect(await world.events(await world.run(project, []), "warning")).toMatchObject([
      { text: expect.stringContaining("Cannot POST /s/[secret]/mcp") },
    ]);
  });

  /** A project whose server `remote` gives these answers, each of which may depend on the request. */
  async function projectWithServer(answers, headers = {}) {
    const app = new Hono().post("/mcp", async (context) => {
      const { id, method } = await context.req.json();
      if (id === undefined) return context.body(null, 202);
      const result = answers[method]?.(context.req) ?? ANSWERS[method];
      return context.json({
        jsonrpc: "2.0",
        id,
        ...(result ? { result } : { error: { code: -32601, message: "Unknown" } }),
      });
    });
    const { url, close } = await serveOnLoopback(app);
    onTestFinished(close);
    const project = await world.project({ repositories: [] });
    await world.call("mcp.save", { projectId: project.key, name: "remote", url: `${url}/mcp`, headers });
    return project;
  }
  const askWhoami = (project) => world.run(project, [callTool("mcp__remote__whoami", {})]);

  test("a URL is called from the hub with its headers", async () => {
    const authorization = "Bearer remote-token-123";
    const answer = (request) => ({
      content: [{ type: "text", text: `known: ${request.header("authorization") === authorization}` }],
    });
    const project = await projectWithServer({ "tools/call": answer }, { authorization });
    expect((await askWhoami(project)).results[0].text).toBe("known: true");
  });

  test("a tool that a provider would refuse is left out, with a warning", async () => {
    const search = { name: "search", inputSchema: { type: "object", properties: { $filter: { type: "string" } } } };
    const project = await projectWithServer({
      "tools/list": () => ({ tools: [search, ...ANSWERS["tools/list"].tools] }),
    });
    const thread = await world.run(project, []);
    const names = world.model.requestsWith(thread.cue)[0].body.tools.map(({ name }) => name);
    expect(names.filter((name) => name.startsWith("mcp__"))).toEqual(["mcp__remote__whoami"]);
    expect(await world.events(thread, "warning")).toMatchObject([{ text: expect.stringMatching(/remote.*: search/) }]);
  });

  test("an image is judged by its bytes, and the agent is told why one is not shown", async () => {
    const content = [pngHeader(9, 9), pngHeader(9, 9000), Buffer.from("<svg/>")].map((bytes) => ({
      type: "image",
      mimeType: "image/jpeg",
      data: bytes.toString("base64"),
    }));
    const { results } = await askWhoami(await projectWithServer({ "tools/call": () => ({ content }) }));
    expect(results[0].content).toMatchObject([
      { type: "image", mimeType: "image/png" },
      { text: expect.stringContaining("9 by 9000") },
      { text: expect.stringContaining("PNG, JPEG") },
    ]);
  });
});
