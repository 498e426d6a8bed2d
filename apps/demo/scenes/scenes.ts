import { flakyTestScene } from "./flaky-test.ts";
import { linearScene } from "./linear-delegation.ts";
import { pullRequestScene } from "./pull-request.ts";
import type { Scene } from "./scene.ts";
import { subagentAndTimerScene } from "./subagent-and-timer.ts";

export const scenes: Scene[] = [flakyTestScene, pullRequestScene, linearScene, subagentAndTimerScene];
