import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { condaPrograms, findConda, findProgram, installFromConda } from "../../bin/programs.mjs";

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** SeaweedFS on loopback, with one bucket and one account. */
export async function startSeaweed(folder) {
  const weed =
    findProgram("weed", condaPrograms("seaweedfs")) ?? join(installFromConda(findConda(), "seaweedfs"), "weed");
  const [accessKey, secretKey] = [randomBytes(10).toString("hex"), randomBytes(20).toString("hex")];
  mkdirSync(folder);
  const identity = {
    name: "rouse",
    credentials: [{ accessKey, secretKey }],
    actions: ["Admin", "Read", "Write", "List"],
  };
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities: [identity] }));
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = await freePorts(names.length);
  const settings = ["-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none"];
  const s3 = ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.volumeSizeLimitMB=256", "-volume.max=30"];
  const args = ["server", ...settings, ...s3, ...names.map((name, index) => `-${name}=${ports[index]}`)];
  const server = spawn(weed, args, { cwd: folder, env: {}, stdio: "ignore" });
  const exited = once(server, "exit");

  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  const client = new S3Client({ endpoint, credentials, region: "us-east-1", forcePathStyle: true });
  for (const command of [
    new CreateBucketCommand({ Bucket: "rouse" }),
    new PutObjectCommand({ Bucket: "rouse", Key: "up", Body: "up" }),
  ])
    await waitFor("SeaweedFS to start", () => client.send(command).catch(() => false), 120_000);
  return {
    client,
    env: {
      ROUSE_OBJECT_STORE: "s3://rouse/a/prefix",
      ROUSE_S3_ENDPOINT: endpoint,
      ROUSE_S3_ACCESS_KEY_ID: accessKey,
      ROUSE_S3_SECRET_ACCESS_KEY: secretKey,
    },
    stop: () => Promise.all([server.kill("SIGKILL"), exited]),
  };
}
