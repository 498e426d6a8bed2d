import type { Readable } from "node:stream";

// Git's pkt-line framing: four hex digits of length, which count themselves, then the payload.
export const FLUSH = "0000";
const LENGTH_DIGITS = 4;

export function packet(line: string): string {
  return `${(Buffer.byteLength(line) + LENGTH_DIGITS + 1).toString(16).padStart(LENGTH_DIGITS, "0")}${line}\n`;
}

async function readExactly(stream: Readable, size: number): Promise<Buffer> {
  for (;;) {
    const bytes: Buffer | null = stream.read(size);
    if (bytes?.length === size) return bytes;
    if (bytes || stream.readableEnded || stream.destroyed) throw new Error("git hung up");
    const { promise, resolve } = Promise.withResolvers<void>();
    const events = ["readable", "end", "close"];
    for (const event of events) stream.on(event, resolve);
    await promise;
    for (const event of events) stream.off(event, resolve);
  }
}

/** The next line, or nothing for a flush. What follows it stays in the stream. */
export async function readPacket(stream: Readable): Promise<string | undefined> {
  const length = Number(`0x${await readExactly(stream, LENGTH_DIGITS)}`);
  if (length === 0) return undefined;
  if (!(length > LENGTH_DIGITS)) throw new Error("That is not git's protocol");
  return (await readExactly(stream, length - LENGTH_DIGITS)).toString().replace(/\n$/, "");
}
