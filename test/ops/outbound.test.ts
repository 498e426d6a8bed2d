import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { guardedFetch } from "../../core/outbound/guarded-fetch.ts";
import { isOpenAddress, requireOpenAddress } from "../../core/outbound/open-address.ts";
import { requireOpenRemote } from "../../core/outbound/open-remote.ts";

const allowing = (...ranges) => ({ config: { ROUSE_ALLOWED_RANGES: ranges } });

async function serve(host, answer) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.url);
    answer(response);
  }).listen(0, host);
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, port: server.address().port };
}

test.each([
  ["203.0.113.7", [], true],
  ["10.1.2.3", [], false],
  ["10.1.2.3", ["10.1.0.0/16"], true],
  ["10.2.2.3", ["10.1.0.0/16"], false],
  ["169.254.1.1", [], false],
  ["::1", [], false],
  ["::", [], false],
  ["fd00::1", [], false],
  ["fe80::1", [], false],
  ["::ffff:10.1.2.3", [], false],
  ["64:ff9b::a01:203", [], false],
  ["2a00:1::1", [], true],
])("%s with %j allowed is open: %s", (address, allowed, open) => {
  expect(isOpenAddress(address, allowed)).toBe(open);
});

test.each([
  "http://127.0.0.1/a.git",
  "https://name:word@localhost:8443/a.git",
  "http://0x7f.1/a.git",
  "ssh://git@127.0.0.1:22/a.git",
  "git@127.0.0.1:team/a.git",
])("%s is refused until its range is allowed", async (url) => {
  await expect(requireOpenAddress(allowing(), url)).rejects.toThrow("ROUSE_ALLOWED_RANGES");
  expect(await requireOpenAddress(allowing("127.0.0.0/8"), url)).toEqual(["127.0.0.1"]);
});

test.each(["/srv/a.git", "file:///srv/a.git", "", "http://example.com\\@127.0.0.1/"])(
  "%j names no host",
  async (url) => {
    await expect(requireOpenAddress(allowing(), url)).rejects.toThrow("not a network address");
  },
);

test.each(["127.0.0.1", "localhost"])("fetch reaches %s only when it is allowed", async (host) => {
  const { seen, port } = await serve("127.0.0.1", (response) => response.end("hello"));
  await expect(guardedFetch(allowing())(`http://${host}:${port}/`)).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect(seen).toEqual([]);
  const response = await guardedFetch(allowing("127.0.0.1/32"))(`http://${host}:${port}/`);
  expect(await response.text()).toBe("hello");
});

test("a redirect to a closed address is not followed", async () => {
  const closed = await serve("127.0.0.2", (response) => response.end());
  const open = await serve("127.0.0.1", (response) =>
    response.writeHead(302, { location: `http://127.0.0.2:${closed.port}/` }).end(),
  );
  const fetched = guardedFetch(allowing("127.0.0.1/32"))(`http://127.0.0.1:${open.port}/`);
  await expect(fetched).rejects.toThrow("ROUSE_ALLOWED_RANGES");
  expect([open.seen, closed.seen]).toEqual([["/"], []]);
});

test("an answer of more than 64 MiB is cut off", async () => {
  const { port } = await serve("127.0.0.1", (response) => response.end(Buffer.alloc(65 * 2 ** 20)));
  const response = await guardedFetch(allowing("127.0.0.1/32"))(`http://127.0.0.1:${port}/`);
  await expect(response.bytes()).rejects.toMatchObject({ cause: { code: "UND_ERR_RES_EXCEEDED_MAX_SIZE" } });
});

// An address that is written out is judged without being looked up or contacted.
test("a git remote is a local path, or at an open address", async () => {
  for (const url of ["/srv/a.git", "file:///srv/a.git"]) await requireOpenRemote(allowing(), url);
  for (const url of ["git@10.1.2.3:a.git", "http://127.0.0.1:9/a.git"])
    await expect(requireOpenRemote(allowing(), url)).rejects.toThrow("ROUSE_ALLOWED_RANGES");
  await requireOpenRemote(allowing("10.1.0.0/16"), "git@10.1.2.3:a.git");
});
