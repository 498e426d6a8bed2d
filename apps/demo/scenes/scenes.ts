import { flakyTestScene } from "./flaky-test.ts";
import type { Scene } from "./scene.ts";

export const scenes: Scene[] = [flakyTestScene];
