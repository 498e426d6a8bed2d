import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { GIT_PROXY_PATH, PACKAGES_PATH } from "../../core/machines/driver.ts";
import { openDriver, startOne } from "./engine.ts";

let driver = null;
let source = null;
const cleanUp = new AsyncDisposableStack();
beforeAll(async () => {
  driver = cleanUp.adopt(await openDriver(), (opened) => opened.close());
  source = await startOne(driver, {}, (remove) => cleanUp.defer(remove));
});
afterAll(() => cleanUp.disposeAsync());

/** A layer for `path` with one file, `word`. */
async function layerWith(word, path) {
  const layer = randomUUID();
  const shell = await driver.openShell(source.spec.id);
  shell.write(`cd $(mktemp -d); chmod 755 .; echo ${word} >word; tar -c .; exit\n`);
  await driver.storeDirectory({ layer, path }, shell);
  cleanUp.defer(() => driver.removeLayer(layer));
  return { layer, path };
}

test("a size beyond the host's still starts", async () => {
  expect(await (await startOne(driver, { cpus: 16, memoryBytes: 2 ** 37 })).sh("echo up")).toBe("up");
});

test("packages are read-only, and change from one waking to the next while the disk stays", async () => {
  const { spec, sh } = await startOne(driver);
  await sh("echo kept >~/note");
  for (const word of ["one", "two"]) {
    await driver.sleep(spec.id);
    const { layer: packages } = await layerWith(word, PACKAGES_PATH);
    await Promise.all([driver, await openDriver()].map((through) => through.start({ ...spec, packages })));
    expect(await sh(`cat ~/note ${PACKAGES_PATH}/word; sudo touch ${PACKAGES_PATH}/new`)).toMatch(
      new RegExp(`^kept\n${word}\n.*Read-only`),
    );
  }
});

test("caches reach a new disk only, and a damaged one does not keep the machine from starting", async () => {
  const damaged = { layer: randomUUID(), path: "/home/agent/.npm" };
  await driver.storeDirectory(damaged, Readable.from([Buffer.alloc(3_000_000, "not a tar"), Buffer.alloc(1024)]));
  const cache = await layerWith("cached", "/home/agent/.cache/it's here");
  const { spec, sh } = await startOne(driver, { caches: [damaged, cache] });
  expect(await sh("cat ~/.cache/*/word; echo changed | tee ~/.cache/*/word")).toBe("cached\nchanged");
  await driver.sleep(spec.id);
  await driver.start(spec);
  expect(await sh("cat ~/.cache/*/word")).toBe("changed");
});

test("an archive that was cut short is not stored", async () => {
  const cut = { layer: randomUUID(), path: PACKAGES_PATH };
  await expect(driver.storeDirectory(cut, Readable.from([Buffer.alloc(4096, "x")]))).rejects.toThrow(/cut short/);
  expect(await driver.hasLayer(cut.layer)).toBe(false);
});

test("a machine that broke its own sudo still wakes", async () => {
  const { spec, sh } = await startOne(driver);
  await sh("sudo rm /usr/bin/sudo");
  await driver.sleep(spec.id);
  await driver.start(spec);
  expect(await sh("echo up")).toBe("up");
});

test("a machine whose first process ended comes back with its files", async () => {
  const { spec, sh } = await startOne(driver);
  await sh("echo kept >~/note; kill 1; sleep 60");
  await driver.start(spec);
  expect(await sh("cat ~/note")).toBe("kept");
});

test("the gateway sees the end of what git sends, and can still answer", async () => {
  await driver.serveGateway(source.spec.id, async (connection) => {
    connection.end(await buffer(connection.iterator({ destroyOnReturn: false })));
  });
  const script = `head -c 20M /dev/urandom >/tmp/sent; ${GIT_PROXY_PATH} </tmp/sent | cmp - /tmp/sent && echo same`;
  expect(await source.sh(script)).toBe("same");
});

test("git waits for the next process when the one that served the gateway has gone", async () => {
  const [gone, next] = [await openDriver(), await openDriver()];
  onTestFinished(() => next.close());
  await gone.serveGateway(source.spec.id, (connection) => connection.resume().end("gone"));
  gone.close();
  await source.sh("while socat -u /dev/null UNIX-CONNECT:/run/rouse/gateway/bell; do sleep 0.05; done");
  const asking = await driver.openShell(source.spec.id);
  asking.write(`echo; ${GIT_PROXY_PATH} </dev/null; exit\n`);
  await once(asking, "readable");
  await next.serveGateway(source.spec.id, (connection) => connection.resume().end("next"));
  expect((await buffer(asking)).toString().trim()).toBe("next");
});

test("a gateway whose listener was cut off listens again", async () => {
  await driver.serveGateway(source.spec.id, (connection) => connection.resume().end("again"));
  expect(await source.sh(`pkill -x socat; sleep 0.05; ${GIT_PROXY_PATH}`)).toBe("again");
});

test("a reader that falls behind gets all the output, though the shell has long ended", async () => {
  // Some of these fit in the buffers along the way, which is when the shell ends first.
  const sizes = [100, 1000, 1550, 1600, 1650, 1700, 4000, 6000, 8000, 10_000, 12_000].map(
    (kilobytes) => kilobytes * 1000,
  );
  async function readLate(size) {
    const shell = await driver.openShell(source.spec.id);
    shell.write(`head -c ${size} /dev/zero; exit\n`);
    // Longer than the engines wait for a reader, and than the API server takes to ping.
    await delay(12_000);
    return buffer(shell).then(({ length }) => length, String);
  }
  expect(await Promise.all(sizes.map(readLate))).toEqual(sizes);
});

test("a shell that has ended, or been left, leaves no process behind", async () => {
  const { spec, sh } = await startOne(driver);
  (await driver.openShell(spec.id)).destroy();
  await expect.poll(() => sh("pgrep -x --list-name 'dd|cat'"), { timeout: 30_000 }).toMatch(/^\d+ dd$/);
});

test.each(["kill 1", "pkill -x dd"])("output that `%s` cuts off ends in an error", async (command) => {
  const { spec } = await startOne(driver);
  const shell = await driver.openShell(spec.id);
  // Once output has come through dd, there is a dd to kill.
  shell.write("echo begun\n");
  await once(shell, "readable");
  shell.write(`${command}; sleep 600\n`);
  await expect(buffer(shell)).rejects.toThrow(/stopped before it answered/);
});
