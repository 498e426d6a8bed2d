import { styleText } from "node:util";
import type { HubAddress } from "../../cli/hub-client.ts";
import { printable } from "../../cli/print-thread.ts";
import type { Stage } from "../stage.ts";

/** One story of the demo. It throws if the story does not come out as told. */
export type Scene = (stage: Stage, hub: HubAddress) => Promise<void>;

export function narrate(place: string, text: string): void {
  console.log(`${styleText(["magenta", "bold"], `[${place}]`)} ${printable(text)}`);
}
