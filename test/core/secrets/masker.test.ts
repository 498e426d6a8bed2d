import { generateKeyPairSync } from "node:crypto";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { credentialsOf } from "../../../core/mcp/server-settings.ts";
import { createCipher } from "../../../core/secrets/cipher.ts";
import { environmentSecrets } from "../../../core/secrets/environment-secrets.ts";
import { MASK, Masker } from "../../../core/secrets/masker.ts";
import { storable } from "../../../core/secrets/storable.ts";

const SEEDED = { seed: 7, numRuns: 300 };
const maskerOf = (...secrets) => new Masker().including(secrets);
const base64 = (text) => Buffer.from(text).toString("base64");

const secrets = fc
  .oneof(fc.string({ minLength: 12, maxLength: 80 }), fc.string({ unit: "grapheme", minLength: 12, maxLength: 30 }))
  .filter((secret) => secret.trim() === secret && new Set(secret).size > 6);

const FORMS = {
  plain: (secret) => secret,
  JSON: (secret) => JSON.stringify(secret).slice(1, -1),
  base64,
  "base64 wrapped at 16 columns": (secret) => base64(secret).replace(/.{16}(?=.)/g, "$&\r\n"),
  encodeURIComponent,
  "lower-case URL encoding": (secret) => encodeURIComponent(secret).replace(/%../g, (code) => code.toLowerCase()),
  "a form's body": (secret) => new URLSearchParams({ v: secret }).toString().slice(2),
};

function split(text, cuts) {
  const ends = [...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

describe.each(Object.entries(FORMS))("a secret as %s", (_name, encode) => {
  test("is masked whole, and nothing around it is", async () => {
    const holds = (secret) => {
      expect(maskerOf(secret).mask(`«${encode(secret)}»`)).toBe(`«${MASK}»`);
    };
    await fc.assert(fc.property(secrets, holds), SEEDED);
  });

  test("is masked and found however the text is split", async () => {
    const property = fc.asyncProperty(secrets, fc.string(), fc.array(fc.nat()), async (secret, around, cuts) => {
      const masker = maskerOf(secret, secret.slice(3, -1));
      const text = `${around}${encode(secret)}${secret.slice(0, 5)}\n${encode(secret)}${around}`;
      const stream = masker.stream();
      const shown = split(text, cuts).map((chunk) => stream.write(chunk));
      expect(shown.join("") + stream.end()).toBe(masker.mask(text));
      expect(await masker.isFoundIn(split(text, cuts))).toBe(true);
    });
    await fc.assert(property, SEEDED);
  });
});

test.each(["base64", "base64url"])(
  "a secret at any offset of longer %s is masked but for its edge bits",
  async (encoding) => {
    const property = fc.property(secrets, fc.string(), fc.string(), (secret, before, after) => {
      const encode = (text) => Buffer.from(text).toString(encoding);
      const left = maskerOf(secret)
        .mask(encode(before + secret + after))
        .replace(MASK, "");
      expect(left.length).toBeLessThanOrEqual(encode(before + after).length + 4);
    });
    await fc.assert(property, SEEDED);
  },
);

test("one line of a private key is masked, and its header alone is not", () => {
  const key = generateKeyPairSync("ed448").privateKey.export({ type: "pkcs8", format: "pem" });
  const [header, line] = key.split("\n");
  expect(maskerOf(key).mask(`${header}\n  ${line}`)).toBe(`${header}\n  ${MASK}`);
  expect(maskerOf(key).mask(key.replaceAll("\n", "\r\n"))).toBe(`${MASK}\r\n`);
});

test("secrets that overlap leave no part of either", () => {
  expect(maskerOf("abcdefgh", "efghijkl").mask("1 abcdefghijkl 2")).toBe(`1 ${MASK} 2`);
});

test("a stream holds back only what may begin a secret", () => {
  const stream = maskerOf("hunter2hunter2").stream();
  expect([stream.write("one, two. hunt"), stream.write("ing.")]).toEqual(["one, two. ", "hunting."]);
});

test("a masker knows its parent's later secrets, and keeps its own from the parent", () => {
  const parent = new Masker();
  const child = parent.including(["child-secret"]);
  parent.add("parent-secret");
  expect(child.mask("child-secret parent-secret")).toBe(`${MASK} ${MASK}`);
  expect(parent.mask("child-secret")).toBe("child-secret");
});

test("what is stored has no secret, NUL or half a character, at any depth", () => {
  const given = { list: [{ text: "top-\0secret \ud83d" }], count: 1, none: null };
  expect(storable(maskerOf("top-secret"), given)).toEqual({ ...given, list: [{ text: `${MASK} \ufffd` }] });
});

test.each([
  [{ SLACK_BOT_TOKEN: "xoxb-0123456789" }, ["xoxb-0123456789"]],
  [{ AWS_SECRET_ACCESS_KEY: "0123456789ab" }, ["0123456789ab"]],
  [{ DATABASE_URL: "postgres://u:long%40password@db/x" }, ["long%40password", "long@password"]],
  [{ OPENAI_API_KEY: "ollama" }, []],
  [{ AWS_WEB_IDENTITY_TOKEN_FILE: "/var/run/token-file" }, []],
  [{ SSH_AUTH_SOCK: "/run/agent.sock", GIT_ASKPASS: "/usr/bin/ask", GIT_CONFIG_KEY_0: "safe.directory" }, []],
  [{ ROUSE_GUARD_TOKENS: "20000000000" }, []],
])("the secrets in %o are %o", (env, found) => {
  expect(environmentSecrets(env)).toEqual(found);
});

const mcpCipher = createCipher("c".repeat(64));
const maskedIn = (name, value) =>
  new Masker()
    .including(
      credentialsOf(mcpCipher, { sealedSettings: mcpCipher.encrypt(JSON.stringify({ secrets: { [name]: value } })) }),
    )
    .mask(value);

test.each(
  `KEY X-Api-Key apikey accessToken API_TOKENS TOKEN2 CLIENTSECRET SECRETVALUE PGPASSWORD DBPASS SSH_PASSPHRASE GITHUB_PAT
  Authorization X-Auth OAUTH AUTH_HEADER GOOGLE_CREDENTIALS DB_CREDS Cookie SENTRY_DSN SLACK_WEBHOOK_URL`.split(/\s+/),
)("an MCP server's %s is masked", (name) => {
  expect(maskedIn(name, "abcdefgh")).toBe(MASK);
});

test.each([
  ["GIT_AUTHOR_NAME", "Ana Lima"],
  ["AUTH_TYPE", "bearer"],
  ["KEYCLOAK_REALM", "master"],
  ["SECURITY_LEVEL", "strict"],
  ["PROXY_BYPASS", "localhost"],
  ["MAX_TOKENS", "100000"],
  ["JIRA_URL", "https://acme.atlassian.net"],
  ["JIRA_URL", "acme.atlassian.net"],
  ["TOKEN_URL", "https://acme.test/oauth/token?tenant=northwind"],
  ["DATABASE_URL", "postgres://app:p%40ssword@db/app", "postgres://app:[secret]@db/app"],
  ["DATABASE_URL", "postgres://app:pw@db/app", "postgres://[secret]@db/app"],
  ["HTTPS_PROXY", "http://app:hunter22@proxy", "http://app:[secret]@proxy"],
  ["REPO_URL", "https://abcdefghijklmnopqrstuvwx@acme.test/a", "https://[secret]@acme.test/a"],
  ["API_URL", "https://acme.test/?api_key=abcdefgh", "https://acme.test/?api_key=[secret]"],
  ["API_URL", "https://acme.test/?key=ab+cd/ef12=", "https://acme.test/?key=[secret]"],
  ["DATABASE_URL", "mysql://db/app?user=a&pwd=hunter22", "mysql://db/app?user=a&pwd=[secret]"],
  ["BLOB_URL", "https://acme.test/a?sig=4f9c2ab17de0583c6b21e7", "https://acme.test/a?sig=[secret]"],
  ["ALERT_URL", "https://acme.test/aBcDeFgHiJkLmNoPqRsTuV", "https://acme.test/[secret]"],
  ["MONGODB_URI", "mongodb://app:hunter22@one:27017,two:27017/app", MASK],
  ["DATABASE_URL", "jdbc:sqlserver://db;password=hunter22", MASK],
  ["DATABASE_URL", "app:hunter22@tcp(db)/app", MASK],
])("what is shown of an MCP server's %s=%s", (name, value, shown = value) => {
  expect(maskedIn(name, value)).toBe(shown);
});

test("a sealed value opens with its own key only", () => {
  const sealed = createCipher("a".repeat(64)).encrypt("pässword");
  expect(createCipher("a".repeat(64)).decrypt(sealed)).toBe("pässword");
  expect(() => createCipher("b".repeat(64)).decrypt(sealed)).toThrow(/ROUSE_SECRET_KEY/);
});
