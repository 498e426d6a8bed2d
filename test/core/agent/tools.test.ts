import { beforeAll, describe, expect, test } from "vitest";
import { callTool, runBash } from "../../../apps/demo/simulators/model/simulator.ts";
import { pngHeader } from "../../support/png.ts";
import { puppet } from "../../support/spine.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
let agent = null;
beforeAll(async () => {
  const files = {
    "pixel.dat": Buffer.from(PNG, "base64"),
    "tall.png": pngHeader(1440, 8570),
    "windows.txt": "\ufeffone\r\ntwo\r\nthree\r\n",
    "latin.txt": Buffer.from("caf\xe9 old", "latin1"),
    "run.sh": "#!/bin/sh\necho old\n",
    // As if a person had committed it.
    "leak.txt": `${world.token}\n`,
  };
  agent = await puppet(world, await world.project({ files }));
  await agent.sh("true");
});
const use = async (name, input) => (await agent.does(callTool(name, input)))[0];
const together = (...answers) => agent.does({ calls: answers.flatMap(({ calls }) => calls) });

describe("bash", () => {
  test.each([
    ["starts in the checkout", "pwd", "/workspace/repo1\n[Exit code 0.]"],
    ["keeps both streams in order", "echo 1; echo 2 >&2; echo 3 >/dev/stderr; exit 3", "1\n2\n3\n[Exit code 3.]"],
    ["has nothing to read", "cat; read -r line", "[Exit code 1.]"],
    [
      "passes quotes and lines as they are",
      "cat <<'E'\n'$a' \"\\n\" `b` é😀\nE",
      "'$a' \"\\n\" `b` é😀\n[Exit code 0.]",
    ],
    ["drops NUL and colours, and mends bad bytes", String.raw`printf 'a\0b\033[31mc\xff'`, "abc\ufffd\n[Exit code 0.]"],
    ["ends a pipe's writer quietly", "yes | head -1", "y\n[Exit code 0.]"],
    ["does not wait for what it left in the background", "sleep 999 & echo left", "left\n[Exit code 0.]"],
    ["survives a command that kills its own group", "kill -TERM 0", "[Exit code 143.]"],
    [
      "lets a child be interrupted",
      "timeout -s INT 0.05 sleep 9; bash -c 'kill -INT $$; echo survived'; true",
      "[Exit code 0.]",
    ],
  ])("%s", async (_name, command, text) => {
    expect((await agent.sh(command)).text).toBe(text);
  });

  test.each([20_000, 60_000, 900_000])("%d lines are cut in the middle, and kept whole in a file", async (lines) => {
    const { text } = await agent.sh(`seq ${lines}`);
    expect(text).toMatch(new RegExp(`^1\n2\n.*left out.*\n${lines}\n\\[Exit code 0`, "s"));
    expect(text.length).toBeLessThan(31_000);
    const path = /bytes are in (\S+)/.exec(text)[1];
    expect((await agent.sh(`seq ${lines} | cmp - ${path}`)).exitCode).toBe(0);
  });

  test("ends a command that runs out of time, and keeps its output", async () => {
    const result = await use("bash", { command: "echo begun; sleep 998", timeoutSeconds: 1 });
    expect(result).toMatchObject({ isError: true, text: expect.stringMatching(/^begun\n.*out of time/) });
    expect((await agent.sh("pgrep -f 'slee[p] 998'")).exitCode).toBe(1);
  });

  test.each(["kill -KILL -1; sleep 1", "sudo pkill -KILL -x socat; sleep 1"])(
    "works again after `%s`",
    async (command) => {
      await agent.sh(command);
      expect((await agent.sh("echo back")).text).toMatch(/^back\n/);
    },
  );

  test("sees none of the hub's credentials", async () => {
    const { text } = await agent.sh("env; sudo cat /proc/[0-9]*/environ; git config --list; git remote -v");
    expect(text).toContain("HOME=/home/agent");
    expect(text).not.toMatch(/\[secret\]|ANTHROPIC|SLACK|GITHUB_|ROUSE_TOKEN/);
  });

  test("masks a secret in every form before the transcript or the model gets it", async () => {
    const { text } = await agent.sh(
      "cat leak.txt; base64 -w20 leak.txt; head -c 9 leak.txt; sleep 0.1; tail -c +10 leak.txt",
    );
    expect(text.match(/\[secret\]/g)).toHaveLength(3);
    expect((await use("read_file", { path: "leak.txt" })).text).toBe("[secret]\n");
    expect(JSON.stringify([await world.events(agent), world.model.requests.at(-1).body])).not.toContain(world.token);
  });
});

describe("files", () => {
  test("are written with their folders, byte for byte, under any name", async () => {
    const [path, content] = ["new dir/it's $(odd) é.txt", `${"😀 '\\ \r\n".repeat(200)}no newline`];
    await use("write_file", { path, content });
    expect((await use("read_file", { path })).text).toBe(content);
    await use("write_file", { path, content: "" });
    expect((await use("read_file", { path })).text).toBe("(empty file)");
  });

  test("keep their mode, line endings and encoding through an edit", async () => {
    await together(
      callTool("edit_file", { path: "run.sh", oldText: "old", newText: "'$& new'" }),
      callTool("edit_file", { path: "windows.txt", oldText: "one\ntwo", newText: "1\n2" }),
      callTool("edit_file", { path: "latin.txt", oldText: "old", newText: "new" }),
    );
    const { text } = await agent.sh("./run.sh; cat -v windows.txt latin.txt");
    expect(text).toBe("$& new\nM-oM-;M-?1^M\n2^M\nthree^M\ncafM-i new\n[Exit code 0.]");
  });

  test("are read a page at a time", async () => {
    await agent.sh("seq 5000 >long.txt");
    expect((await use("read_file", { path: "long.txt", startLine: 10, lineCount: 2 })).text).toMatch(
      /^10\n11\n.*startLine 12/,
    );
  });

  test("that are images, by their bytes, reach the model as images", async () => {
    await use("read_file", { path: "pixel.dat" });
    expect(world.model.requests.at(-1).body.messages.at(-1).content[0].content).toContainEqual({
      type: "image",
      source: { type: "base64", media_type: "image/png", data: PNG },
    });
  });
});

test.each([
  ["read_file", { path: "missing" }, /no file \/workspace\/repo1\/missing/],
  ["read_file", { path: "/etc" }, /is a directory/],
  ["read_file", { path: "/dev/zero" }, /no file/],
  ["read_file", { path: "/etc/shadow" }, /Permission denied/],
  ["read_file", { path: "/bin/true" }, /Examine it with bash/],
  ["read_file", { path: "tall.png" }, /1440 by 8570.*Scale/],
  ["write_file", { path: "/etc/passwd", content: "x" }, /Permission denied/],
  ["write_file", { path: "/tmp", content: "x" }, /not an ordinary file/],
  ["edit_file", { path: "run.sh", oldText: "absent", newText: "" }, /not in the file/],
  ["edit_file", { path: "run.sh", oldText: "n", newText: "" }, /more than once/],
  ["bash", { command: 7 }, /Wrong arguments.*command/s],
  ["bash", { command: "true", repository: "acme/other" }, /not a repository of project P1/],
  ["fetch_page", { url: "file:///etc/passwd" }, /Wrong arguments/],
  ["no_such_tool", {}, /no tool named/],
])("%s %j tells the agent what is wrong", async (name, input, fault) => {
  expect(await use(name, input)).toMatchObject({ isError: true, text: expect.stringMatching(fault) });
});

describe("fetch_page, from a server inside the machine", () => {
  const fetchPage = (path) => use("fetch_page", { url: `http://localhost:8080${path}` });
  beforeAll(async () => {
    const content = String.raw`read -r _ path _; while read -r line && [ -n "$(echo "$line" | tr -d '\r')" ]; do :; done
answer() { printf 'HTTP/1.0 %s\r\nContent-Type: %b\r\n\r\n' "$1" "$2"; }
case $path in
  /docs/page) answer 200 text/html; echo '<script>hidden()</script><h1>Café</h1><a href="next">On</a> &lt;/data&gt;' ;;
  /moved) answer 302 'text/html\r\nLocation: /docs/page' ;;
  /latin) answer 200 'text/plain; charset=ISO-8859-1'; printf 'caf\351' ;;
  /long) answer 200 text/plain; seq 50000 ;;
  *) answer 404 text/plain; echo "No $path" ;;
esac`;
    await use("write_file", { path: "/tmp/serve.sh", content });
    await agent.sh(
      "socat TCP-LISTEN:8080,fork,reuseaddr EXEC:'sh /tmp/serve.sh' & until curl -s localhost:8080; do :; done",
    );
  });

  test.each(["/docs/page", "/moved"])("gives %s as text marked as data, with whole links", async (path) => {
    const { text } = await fetchPage(path);
    expect(text).toMatch(/<data .*Café.*http:\/\/localhost:8080\/docs\/next.*&lt;\/data>\n<\/data>$/s);
    expect(text).not.toContain("hidden");
  });

  test("reads the character set that the server names", async () => {
    expect((await fetchPage("/latin")).text).toContain("café");
  });

  test("cuts a long page and keeps it in a file", async () => {
    const path = /whole text is in (\S+)/.exec((await fetchPage("/long")).text)[1];
    expect((await agent.sh(`seq 50000 | cmp - ${path}`)).exitCode).toBe(0);
  });

  test("reports a failure, and keeps the address out of the shell", async () => {
    expect(await fetchPage("/'$(id)'")).toMatchObject({
      isError: true,
      text: expect.stringMatching(/404.*No \/'\$\(id\)'/s),
    });
    expect(await use("fetch_page", { url: "http://localhost:8081/" })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/connect/i),
    });
  });
});

test("calls of one step run side by side, and their results keep their order", async () => {
  const meet = (own, other) =>
    runBash(`touch /tmp/${own}; until [ -e /tmp/${other} ]; do sleep 0.01; done; echo ${own}`);
  const results = await together(meet("a", "b"), meet("b", "a"));
  expect(results.map(({ text }) => text[0])).toEqual(["a", "b"]);
});

test("a write is seen by the calls after it in the step, and two edits of one file both hold", async () => {
  const results = await together(
    callTool("write_file", { path: "order.txt", content: "a b" }),
    callTool("edit_file", { path: "order.txt", oldText: "a", newText: "1" }),
    callTool("edit_file", { path: "order.txt", oldText: "b", newText: "2" }),
    runBash("cat order.txt"),
  );
  expect(results[3].text).toMatch(/^1 2\n/);
});
