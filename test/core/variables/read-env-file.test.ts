import { expect, test } from "vitest";
import { readEnvFile } from "../../../core/variables/read-env-file.ts";

test.each([
  ["\uFEFFA=1\r\nB=2\r\n", { A: "1", B: "2" }],
  ["A=1\rB=2", { A: "1", B: "2" }],
  ["# note\n\n  export A = one two  # why\n", { A: "one two" }],
  ["A=pass#word\nB=#fff\nC= # nothing yet\nD=", { A: "pass#word", B: "#fff", C: "", D: "" }],
  ["A=postgres://u:p@h/db?ssl=true&x=y==", { A: "postgres://u:p@h/db?ssl=true&x=y==" }],
  ["A=\"one # two\" # why\nB='$HOME \\n'\nC=`it's`", { A: "one # two", B: "$HOME \\n", C: "it's" }],
  ['A="one\\ntwo \\"three\\" C:\\dir"', { A: 'one\ntwo "three" C:\\dir' }],
  ['KEY="-----BEGIN-----\r\nabc\r\n-----END-----"\r\nB=2', { KEY: "-----BEGIN-----\nabc\n-----END-----", B: "2" }],
  ['A={"json": "value"}\nB=it\'s\nC=héllo 🙂', { A: '{"json": "value"}', B: "it's", C: "héllo 🙂" }],
  ["A=1\nA=2\nexport=3", { A: "2", export: "3" }],
  ["", {}],
])("%j", (text, expected) => {
  expect(Object.fromEntries(readEnvFile(text).map(({ name, value }) => [name, value]))).toEqual(expected);
});

test.each([
  ['A="one\ntwo"\nhunter2hunter2\n', "Line 3 is not NAME=value. Nothing was imported."],
  ['\nA="hunter2\nB=2', "Line 2 has a quote that is not closed, or text after it. Nothing was imported."],
])("%j is refused by its line, which is not quoted", (text, message) => {
  expect(() => readEnvFile(text)).toThrow(expect.objectContaining({ message }));
});
