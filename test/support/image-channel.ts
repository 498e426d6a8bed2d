import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A conda channel in a folder. Each package has one program of its own name, which prints its version. */
export function createChannel(folder, packages) {
  const records = {};
  for (const { name, version, license = "MIT", depends = [], files: more = {} } of packages) {
    const index = { name, version, build: "0", build_number: 0, depends, license, noarch: "generic", subdir: "noarch" };
    const files = { [`bin/${name}`]: `#!/bin/sh\necho ${name} ${version}\n`, ...more };
    const paths = Object.entries(files).map(([path, text]) => ({
      _path: path,
      path_type: "hardlink",
      sha256: hash("sha256", text),
      size_in_bytes: text.length,
    }));
    const info = {
      "info/index.json": JSON.stringify(index),
      "info/paths.json": JSON.stringify({ paths, paths_version: 1 }),
    };
    const source = join(folder, "sources", `${name}-${version}`);
    for (const [path, text] of Object.entries({ ...files, ...info })) {
      mkdirSync(dirname(join(source, path)), { recursive: true });
      writeFileSync(join(source, path), text, { mode: 0o755 });
    }
    const archive = `${name}-${version}-0.tar.bz2`;
    mkdirSync(join(folder, "noarch"), { recursive: true });
    execFileSync("tar", ["-cjf", join(folder, "noarch", archive), "-C", source, ...Object.keys({ ...info, ...files })]);
    const bytes = readFileSync(join(folder, "noarch", archive));
    records[archive] = { ...index, sha256: hash("sha256", bytes), md5: hash("md5", bytes), size: bytes.length };
  }
  writeFileSync(
    join(folder, "noarch/repodata.json"),
    JSON.stringify({ info: { subdir: "noarch" }, packages: records }),
  );
  return `file://${folder}`;
}
