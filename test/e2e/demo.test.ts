import { expect, test } from "vitest";
import { runRouse } from "../support/hub-process.ts";

test("the demo plays the main job with no account, and says what is simulated", async () => {
  const { code, stdout, stderr } = await runRouse(["demo"], {});
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/^The platforms and the model are simulated/);
  expect(stdout).toMatch(/aside:.*!steer.*FAIL: day 08.*ok: day 08.*#1 .*fix\/octal-days into main/s);
  expect(stdout).toMatch(/CART-1 is waiting.*There are 3 TODO comments.*CART-1 is idle/s);
  expect(stdout).toMatch(/It is \d\d:\d\d:\d\d/);
  expect(stdout).toContain("The aside is in 0 of");
});
