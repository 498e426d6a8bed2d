import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readlinkSync } from "node:fs";
import { createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { killCommand, runCommand } from "../../../core/machines/commands.ts";
import { GIT_PROXY_PATH } from "../../../core/machines/driver.ts";
import { readMachineFile, writeMachineFile } from "../../../core/machines/files.ts";
import { runInShell, runScript } from "../../../core/machines/shell.ts";
import { LeaseLost } from "../../../core/threads/lease.ts";
import { peek } from "../../support/spine.ts";

const INSTALL_A_PACKAGE = `mkdir -p /tmp/p/DEBIAN /tmp/p/usr/bin && cp /bin/echo /tmp/p/usr/bin/probe
printf 'Package: probe\\nVersion: 1\\nArchitecture: all\\nMaintainer: none\\nDescription: probe\\n' >/tmp/p/DEBIAN/control
dpkg-deb -b /tmp/p /tmp/probe.deb >/dev/null && sudo apt-get install -y /tmp/probe.deb >/dev/null 2>&1; probe installed`;

/**
 * What every driver must do. `openDriver` gives a new driver on the same machines each time, as another process of
 * the hub would have. Closed addresses are not here: they need a network of the test's own, which differs by driver.
 */
export function describeDriver(name, openDriver, { hasLimits = true } = {}) {
  describe(`the ${name} driver`, () => {
    const made = [];
    let [driver, first, second] = [];

    function machine(changes = {}, through = driver) {
      const spec = { id: randomUUID(), cpus: 1, memoryBytes: 2 ** 29, ...changes };
      const openShell = () => through.openShell(spec.id);
      const fence = { holder: "thread", number: 1 };
      made.push(spec.id);
      return {
        spec,
        openShell,
        sh: (script) => peek(through, spec.id, script),
        run: (command, signal) =>
          runCommand(openShell, { id: randomUUID(), fence, directory: "/", variables: {}, ...command }, signal),
      };
    }
    async function started(changes) {
      const fresh = machine(changes);
      await driver.start(fresh.spec);
      return fresh;
    }
    async function otherDriver() {
      const other = await openDriver();
      onTestFinished(() => other.close());
      return other;
    }

    beforeAll(async () => {
      process.env.HUB_ONLY_VARIABLE = "hub-only-value";
      driver = await openDriver();
      [first, second] = await Promise.all([started(), started()]);
    });
    afterAll(async () => {
      await Promise.all([...new Set(made)].map((id) => driver.remove(id)));
      driver.close();
    });

    test("has an ordinary user with sudo and apt", async () => {
      expect(await first.sh(`id -un; sudo -n id -u; ${INSTALL_A_PACKAGE}`)).toBe("agent\n0\ninstalled");
    });

    test("scripts share a shell, and nothing else", async () => {
      const { sh, openShell } = await started();
      const shell = await sh("cd /tmp; secret=kept-nowhere; set -e; umask 077; exec 5</dev/null; echo $$; exit 3");
      expect(await sh("echo $$ $PWD [$secret] $(umask); false; [ -e /dev/fd/5 ] || echo closed")).toMatch(
        new RegExp(`^${shell} (?!/tmp)\\S+ \\[] 0022\nclosed$`),
      );
      await runScript(openShell, "true", { input: Buffer.from("touch /tmp/obeyed\n".repeat(100_000)) }).catch(() => {});
      expect(await sh("[ -e /tmp/obeyed ] || echo ignored")).toBe("ignored");
    });

    test("a shell that was killed while it waited is not used", async () => {
      const { sh, spec } = await started();
      const waiting = await driver.openShell(spec.id);
      const { output: pid } = await runInShell(waiting, "printf $$");
      const closed = new Promise((resolve) => waiting.once("close", resolve));
      const killer = await driver.openShell(spec.id);
      waiting.release();
      killer.end(`kill -KILL ${pid}; exit\n`).resume();
      await closed;
      expect(await sh("echo answered")).toBe("answered");
    });

    test("a shell that is in use when shells are dropped is not kept", async () => {
      const shell = await first.openShell();
      driver.dropShells(first.spec.id);
      shell.release();
      expect(shell.destroyed).toBe(true);
    });

    test("has an init process that reaps orphans", async () => {
      const orphan = await first.sh("(sleep 0.01 & echo $!)");
      expect(await waitFor("the reaping", () => first.sh(`[ -e /proc/${orphan} ] || echo gone`))).toBe("gone");
    });

    test("carries any bytes in and out", async () => {
      const bytes = Buffer.from(Array.from({ length: 3_000_000 }, (_, index) => (index * 7) % 256));
      await writeMachineFile(first.openShell, "/workspace/bytes", bytes);
      expect((await readMachineFile(first.openShell, "/workspace/bytes")).equals(bytes)).toBe(true);
    });

    describe("isolation", () => {
      test("hides the hub's files, variables and processes", async () => {
        expect(await first.sh(`sudo ls ${import.meta.filename}`)).toMatch(/No such file/);
        expect(await first.sh("env; sudo sh -c 'cat /proc/[0-9]*/environ'")).not.toContain("hub-only-value");
        expect(await first.sh("pgrep -cx node")).toBe("0");
        for (const kind of ["mnt", "pid", "net", "ipc"]) {
          expect(await first.sh(`readlink /proc/self/ns/${kind}`)).not.toBe(readlinkSync(`/proc/self/ns/${kind}`));
        }
      });

      test("hides the hub's loopback ports", async () => {
        await using server = createServer((socket) => socket.end("hub")).listen(0, "127.0.0.1");
        await once(server, "listening");
        expect(await first.sh(`socat -u TCP:127.0.0.1:${server.address().port} -`)).toMatch(/refused/);
      });

      test("gives each machine its own files, processes and ports", async () => {
        const serve = (word) => `echo ${word} | sudo tee /etc/whose /usr/${word} >/dev/null
          socat TCP-LISTEN:80,fork EXEC:'cat /etc/whose' &>/dev/null & sleep 777 &>/dev/null &`;
        await Promise.all([first.sh(serve("one")), second.sh(serve("two"))]);
        const look =
          "socat -u TCP:127.0.0.1:80,retry=500,interval=0.02 -; ls /usr | grep -Ex 'one|two'; pgrep -cx sleep";
        expect([await first.sh(look), await second.sh(look)]).toEqual(["one\none\n1", "two\ntwo\n1"]);
      });

      test("keeps its root from mounts, devices, raw packets and the network's settings", async () => {
        const bounding = BigInt(`0x${await first.sh("sudo sed -n 's/^CapBnd:\\s//p' /proc/self/status")}`);
        const dangerous = { NET_ADMIN: 12n, NET_RAW: 13n, SYS_MODULE: 16n, SYS_ADMIN: 21n, MKNOD: 27n };
        expect(Object.keys(dangerous).filter((name) => (bounding >> dangerous[name]) & 1n)).toEqual([]);
        expect(await first.sh("find /dev -type b")).toBe("");
      });

      test.runIf(hasLimits)("kills what outgrows the memory limit, and goes on", async () => {
        const small = await started({ memoryBytes: 64 * 2 ** 20 });
        expect((await small.run({ script: "head -c 300M /dev/zero | tail >/dev/null" })).exitCode).toBe(137);
        expect(await small.sh("echo alive")).toBe("alive");
      });

      test.runIf(hasLimits)("holds a busy loop to its share of the CPU", async () => {
        const slow = await started({ cpus: 0.1 });
        const share = await slow.sh("TIMEFORMAT=%P; time timeout 1 sh -c 'while :; do :; done'");
        expect(Number(share)).toBeLessThan(25);
      });
    });

    describe("commands", () => {
      test("an id runs once, even when asked twice at once, and its result stays", async () => {
        const command = { id: "once", script: "echo x >>/tmp/once; sleep 0.1; echo out; exit 4" };
        const results = [...(await Promise.all([first.run(command), first.run(command)])), await first.run(command)];
        expect(results).toMatchObject(Array(3).fill({ exitCode: 4, head: "out\n" }));
        expect(await first.sh("cat /tmp/once")).toBe("x");
      });

      test("an id that was asked about before it began never runs", async () => {
        expect((await first.run({ id: "late" })).exitCode).toBe(null);
        expect(await first.run({ id: "late", script: "echo ran" })).toMatchObject({ exitCode: null, head: "" });
      });

      test("an older fence is refused, for that holder only", async () => {
        const run = (holder, number) =>
          first.run({ fence: { holder, number }, script: `echo ${holder}${number} >>/tmp/fenced` });
        await run("a", 10);
        await expect(run("a", 9)).rejects.toThrow(LeaseLost);
        await run("b", 1);
        expect(await first.sh("cat /tmp/fenced")).toBe("a10\nb1");
      });

      test("a command outlives whoever asked, and another process gets its result", async () => {
        const leaving = new AbortController();
        const script = "touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.02; done; echo late";
        const left = first.run({ id: "left", script }, leaving.signal);
        await waitFor("the command", () => first.sh("ls /tmp/begun 2>/dev/null"));
        leaving.abort();
        await expect(left).rejects.toThrow();
        const other = await otherDriver();
        await other.start(first.spec);
        const joined = machine(first.spec, other).run({ id: "left" });
        await first.sh("touch /tmp/go");
        expect(await joined).toMatchObject({ exitCode: 0, head: "late\n" });
      });

      test("output that a busy machine is slow to store is not lost", async () => {
        const script = `until [[ /proc/$sink/fd/1 -ef $ROUSE_COMMAND.out ]]; do sink=$(pgrep -nx cat); done
          kill -STOP $sink; (sleep 0.4; kill -CONT $sink) &>/dev/null &
          echo stored`;
        expect(await second.run({ script })).toMatchObject({ exitCode: 0, head: "stored\n" });
      });

      test("a command that was killed before it began never runs", async () => {
        await killCommand(first.openShell, "early");
        expect((await first.run({ id: "early", script: "echo ran" })).head).toBe("");
      });
    });

    test("the gateway's connections go to the latest listener of that machine", async () => {
      const answer = (word) => (connection) => connection.resume().end(word);
      await driver.serveGateway(first.spec.id, answer("old"));
      await driver.serveGateway(second.spec.id, answer("second"));
      await (await otherDriver()).serveGateway(first.spec.id, answer("new"));
      expect([await first.sh(GIT_PROXY_PATH), await second.sh(GIT_PROXY_PATH)]).toEqual(["new", "second"]);
    });

    test("git learns that the gateway has hung up, though it has not finished talking", async () => {
      await driver.serveGateway(first.spec.id, (connection) => connection.end("bye", () => connection.destroy()));
      expect(
        await first.sh(`timeout 9 cat < <(exec 2>/dev/null; exec ${GIT_PROXY_PATH} < <(exec sleep 60)); echo " $?"`),
      ).toBe("bye 0");
    });

    test("sleep ends processes and keeps the disk, with the records of commands", async () => {
      const { spec, sh, run, openShell } = await started();
      await run({ id: "before", script: "echo kept | tee ~/note; sudo rm /usr/bin/jq; setsid sleep 999 &" });
      const cutOff = run({ id: "cut", script: "echo partial; sleep 999" }).catch(() => {});
      await waitFor("the command", () => sh("cat /var/lib/rouse/commands/cut.out 2>/dev/null"));
      await Promise.all([driver.sleep(spec.id), driver.sleep(spec.id), cutOff]);
      await expect(openShell()).rejects.toThrow();
      expect(await driver.list()).toContain(spec.id);

      await driver.start(spec);
      expect(await sh("cat ~/note; pgrep -cx sleep; command -v jq")).toBe("kept\n0");
      expect(await run({ id: "before" })).toMatchObject({ exitCode: 0, head: "kept\n" });
      expect(await run({ id: "cut" })).toMatchObject({ exitCode: null, head: "partial\n" });
    });

    test("two processes that start one machine at once get the same one", async () => {
      const other = await otherDriver();
      const { spec, sh } = machine();
      const startAndMark = async (through) => {
        await through.start(spec);
        await peek(through, spec.id, "echo x >>/dev/shm/marks");
      };
      await Promise.all([driver, other, driver].map(startAndMark));
      expect(await sh("wc -l </dev/shm/marks")).toBe("3");
    });

    test("removal takes the disk, and may be repeated", async () => {
      const { spec, sh } = await started();
      await sh("sudo touch /etc/old");
      await driver.remove(spec.id);
      await driver.remove(spec.id);
      expect(await driver.list()).not.toContain(spec.id);
      await driver.start(spec);
      expect(await sh("ls /etc/old")).toMatch(/No such file/);
    });

    test("a captured disk starts new machines, which do not change it", async () => {
      const source = await started();
      const snapshot = randomUUID();
      await source.sh("echo built >~/made; sudo rm /usr/bin/jq");
      await driver.capture(source.spec.id, snapshot);
      expect(await driver.hasLayer(snapshot)).toBe(true);
      for (let round = 0; round < 2; round++) {
        const copy = await started({ snapshot });
        expect(await copy.sh("cat ~/made; command -v jq; echo changed >~/made")).toBe("built");
        await driver.remove(copy.spec.id);
      }
      await driver.removeLayer(snapshot);
      expect(await driver.hasLayer(snapshot)).toBe(false);
    });
  });
}
