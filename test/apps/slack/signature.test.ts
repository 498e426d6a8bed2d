import { createHmac } from "node:crypto";
import { isValidSlackRequest } from "@slack/bolt";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { verifySlackSignature } from "../../../apps/slack/receive.ts";

const signingSecret = "signing-secret";

function isAccepted(body, headers) {
  try {
    verifySlackSignature(signingSecret, body, headers);
    return true;
  } catch {
    return false;
  }
}

test("a request is accepted exactly when Bolt would accept it", async () => {
  const requests = fc.record({
    body: fc.string({ unit: "grapheme" }),
    added: fc.constantFrom("", "", " "),
    secret: fc.constantFrom(signingSecret, signingSecret, "another"),
    version: fc.constantFrom("v0=", "v0=", "v1=", ""),
    ageSeconds: fc.constantFrom(0, 240, -60, 360, Number.NaN),
  });
  const verdicts = new Set();
  const agreesWithBolt = ({ body, added, secret, version, ageSeconds }) => {
    const seconds = Math.floor(Date.now() / 1000) - ageSeconds;
    const signature = version + createHmac("sha256", secret).update(`v0:${seconds}:${body}`).digest("hex");
    const headers = { "x-slack-signature": signature, "x-slack-request-timestamp": seconds };
    const verdict = isAccepted(body + added, { ...headers, "x-slack-request-timestamp": String(seconds) });
    expect(verdict).toBe(isValidSlackRequest({ signingSecret, body: body + added, headers }));
    verdicts.add(verdict);
  };
  await fc.assert(fc.property(requests, agreesWithBolt), { seed: 1, numRuns: 300 });
  expect(verdicts.size).toBe(2);
});
