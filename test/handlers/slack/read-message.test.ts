import { expect, test } from "vitest";
import { buttonPress, toPressEvent } from "../../../handlers/slack/handle-press.ts";
import { readMessage, wholeText } from "../../../handlers/slack/read-message.ts";
import { slackMessage } from "../../../handlers/slack/slack-message.ts";
import { toPerson } from "../../../handlers/slack/standing.ts";

const bot = { userId: "U1", botId: "B1", teamId: "T1", handle: "capy" };
const read = (message) => readMessage(slackMessage.parse({ ts: "1.1", ...message }), bot);
const text = (text, style) => ({ type: "text", text, style });
const part = (type, elements, rest) => ({ type: `rich_text_${type}`, elements, ...rest });
const section = (...elements) => part("section", elements);
const rich = (...elements) => ({ text: "flattened", blocks: [{ type: "rich_text", elements }] });
const cell = (text) => ({ type: "raw_text", text });

test.each([
  [{ text: "&amp;lt; &lt;div&gt;" }, "&lt; <div>"],
  [{ text: "<http://main.py|main.py> <mailto:a@b.test|a@b.test> <!here>" }, "main.py a@b.test @here"],
  [{ text: "<https://x.test/a/b/c?d=1&amp;e=2|x.test/a/…>" }, "https://x.test/a/b/c?d=1&e=2"],
  [{ text: "<@U1|capy>: tell <@U2|old-name> and <!subteam^S1|@ops>" }, "tell <@U2> and @ops"],
  [{ attachments: [{ text: "at List<String>" }] }, "at List<String>"],
  [
    rich(section(text("drop it\nnow", { strike: true }), text(" keep "), text("it", { code: true, strike: true }))),
    "~~drop it~~\n~~now~~ keep ~~`it`~~",
  ],
  [{ text: null, blocks: "odd", attachments: 7 }, ""],
  [
    rich(
      section(
        { type: "user", user_id: "U1" },
        text(" see "),
        text("a<b", { code: true }),
        { type: "emoji", name: "bug" },
        text("\n"),
      ),
      part("list", [section(text("one")), section({ type: "link", url: "https://x.test/?a|b&c" })], {
        style: "ordered",
      }),
      part("list", [section(text("inner"))], { style: "bullet", indent: 1 }),
      part("preformatted", [text("if (a) {\n  b &amp; c\n}")]),
      part("quote", [text("they\nsaid")]),
      section({ type: "newfangled", text: "kept" }),
    ),
    "see `a<b`:bug:\n1. one\n2. https://x.test/?a%7Cb&c\n    - inner\n```\nif (a) {\n  b &amp; c\n}\n```\n> they\n> said\nkept",
  ],
  [
    {
      attachments: [
        {
          blocks: [
            {
              type: "table",
              rows: [
                [cell("a"), cell("b")],
                [cell("1|2"), null],
              ],
            },
          ],
        },
      ],
    },
    "| a | b |\n| --- | --- |\n| 1\\|2 |  |",
  ],
  [
    {
      text: "Alert",
      blocks: [
        { type: "header", text: { type: "plain_text", text: "p99 > 2s" } },
        { type: "section", fields: [{ type: "mrkdwn", text: "*Host* <https://x.test|db>" }] },
        {
          type: "actions",
          elements: [{ type: "button", url: "https://x.test/1", text: { type: "plain_text", text: "Open" } }],
        },
      ],
      attachments: [
        { title: "TypeError", title_link: "https://x.test/2", fallback: "again" },
        { fallback: "only this" },
      ],
    },
    "Alert\n\np99 > 2s\n*Host* [db](https://x.test)\n[Open](https://x.test/1)\n\n[TypeError](https://x.test/2)\n\nonly this",
  ],
])("what is read of %j", (message, expected) => {
  expect(wholeText(read(message))).toBe(expected);
});

test.each([
  [{ text: "<@U1> !merge" }, { merge: {} }],
  [{ text: "!merge <http://api.io#3|api.io#3>" }, { merge: { repository: "api.io", number: 3 } }],
  [rich(section(text("!merge"))), { merge: {} }],
  [{ text: "&gt; !merge" }, { merge: undefined }],
  [rich(part("quote", [text("!merge")])), { merge: undefined }],
  [rich(section(text("!merge", { code: true }))), { merge: undefined }],
  [rich(section(text("!merge", { strike: true }))), { merge: undefined }],
  [{ text: "", attachments: [{ text: "!merge" }] }, { merge: undefined }],
  [{ text: "!merge", edited: { ts: "2.2" } }, { merge: undefined }],
  [{ text: "!merge", bot_id: "B2" }, { merge: undefined }],
  [rich(part("quote", [text("it said\n!stop")])), { control: undefined }],
  [rich(part("preformatted", [text("```\n!stop\n```")])), { control: undefined }],
  [{ text: "<@U1> <@U2>, aside: lunch" }, { isAside: true }],
])("what is directed by %j", (message, expected) => {
  expect(read(message).directives).toMatchObject(expected);
});

test.each([
  [{ team_id: "T1" }, "member"],
  [{ team_id: "T2", enterprise_user: { teams: ["T1"] } }, "member"],
  [{ team_id: "T1", is_ultra_restricted: true }, "guest"],
  [{ team_id: "T1", deleted: true }, "outsider"],
  [{ team_id: "T2" }, "outsider"],
  [undefined, "outsider"],
  [{ team_id: "T1", is_bot: true }, "bot"],
])("the standing of %j is %s", (user, standing) => {
  expect(toPerson("U2", user, bot).standing).toBe(standing);
});

test("a Merge button asks for the commit that it was drawn for", () => {
  const value = JSON.stringify({ action: "merge", repository: "acme/api", number: 7, headSha: "abc" });
  const place = { user: { id: "U2" }, channel: { id: "C1" }, message: { thread_ts: "1.1" } };
  const { button } = buttonPress.parse({ ...place, actions: [{ action_ts: "2.2", value }] });
  expect(toPressEvent(button, {})).toEqual({
    type: "merge",
    pullRequest: { repository: "acme/api", number: 7 },
    headSha: "abc",
  });
});
