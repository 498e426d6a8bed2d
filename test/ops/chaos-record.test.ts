import { expect, test } from "vitest";
import { findBreaches, noteRequest } from "../../chaos/record.ts";

const SOUND = ["said-1-0. reply-0-1. said-1-1."];
const BOTH = ["reply-0-1.", "reply-1-2."];

// A judge that could find nothing would pass every run.
test.each([
  [[], SOUND, BOTH],
  [["messages lost"], ["said-1-0. reply-0-1."], BOTH],
  [["messages read twice"], ["said-1-0. said-1-0. reply-0-1. said-1-1."], BOTH],
  [["two turns at once"], [...SOUND, "said-1-0. reply-0-7."], BOTH],
  [["two turns at once"], [`${SOUND} TWO_AT_ONCE`], BOTH],
  [["commands run twice"], [`${SOUND} RAN_TWICE`], BOTH],
  [["replies doubled"], SOUND, [...BOTH, "reply-1-2."]],
  [["replies doubled"], SOUND, [...BOTH, "reply-1-3."]],
  [["replies lost"], SOUND, ["reply-1-2."]],
  [["replies lost"], SOUND, ["reply-0-1."]],
  [["turns failed"], SOUND, [...BOTH, "CHAOS-1 failed."]],
])("the chaos run finds %j in %j and %j", (broken, transcripts, posts) => {
  const record = { said: ["said-1-0.", "said-1-1."], transcript: "", steps: 0, forks: 0 };
  for (const transcript of transcripts) noteRequest(record, transcript, 1);
  const found = Object.entries(findBreaches(record, posts)).filter(([, cases]) => cases.length > 0);
  expect(found.map(([name]) => name)).toEqual(broken);
});
