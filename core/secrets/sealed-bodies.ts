// A delivery may hold any secret that someone pasted, also one that becomes a variable only later. Masking with every
// project's secrets would let a member test guesses at them, and would break a body in which one is a common word.
// So a body that is kept is encrypted whole.
import { gunzipSync, gzipSync } from "node:zlib";
import type { TransactionSql } from "postgres";
import type { Cipher } from "./cipher.ts";

/** No JSON begins like this. */
const PREFIX = "aes:";
/** PostgreSQL cannot compress what is encrypted. A short body is not worth the time. */
const COMPRESS_FROM = 4000;
/** No UTF-8 begins like this. */
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const BATCH_ROWS = 500;

const toText = (sealed: Buffer): string => PREFIX + sealed.toString("base64");
const toBytes = (body: string): Buffer => Buffer.from(body.slice(PREFIX.length), "base64");

/** A body that is sealed already stays as it is. */
export function sealBody(cipher: Cipher, body: string): string {
  if (body.startsWith(PREFIX)) return body;
  return toText(cipher.encryptBytes(body.length < COMPRESS_FROM ? Buffer.from(body) : gzipSync(body, { level: 1 })));
}

export function openBody(cipher: Cipher, body: string): string {
  if (!body.startsWith(PREFIX)) return body;
  const bytes = cipher.decryptBytes(toBytes(body));
  return (GZIP_MAGIC.equals(bytes.subarray(0, GZIP_MAGIC.length)) ? gunzipSync(bytes) : bytes).toString();
}

/** Moves the deliveries to a new key. One that `before` does not open has been moved, or is from a key that was lost. */
export async function resealBodies(tx: TransactionSql, before: Cipher, after: Cipher): Promise<void> {
  function reseal({ id, body }: { id: string; body: string }): { id: string; body: string }[] {
    try {
      return [{ id, body: toText(after.encryptBytes(before.decryptBytes(toBytes(body)))) }];
    } catch {
      return [];
    }
  }
  for (let lastId: string | undefined = "0"; lastId; ) {
    const rows: { id: string; body: string }[] = await tx`select id, body from deliveries
      where id > ${lastId} and starts_with(body, ${PREFIX}) order by id limit ${BATCH_ROWS}`;
    await tx`update deliveries set body = moved.body
      from json_to_recordset(${JSON.stringify(rows.flatMap(reseal))}::text::json) as moved (id bigint, body text)
      where deliveries.id = moved.id`;
    lastId = rows.at(-1)?.id;
  }
}
