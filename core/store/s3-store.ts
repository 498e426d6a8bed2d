import type { Readable } from "node:stream";
import { DeleteObjectCommand, GetObjectCommand, NoSuchKey, S3Client } from "@aws-sdk/client-s3";
import { Upload } from "@aws-sdk/lib-storage";
import { SECOND_MS } from "../clock.ts";
import type { Config } from "../config.ts";
import { failWith } from "../errors.ts";
import type { ObjectStore } from "./object-store.ts";

/** S3 takes 10,000 parts, so an object may have 160 GB. */
const PART_BYTES = 16 * 2 ** 20;

/** `location` is s3://BUCKET[/PREFIX]. Without keys in the settings, the SDK finds the host's or the pod's role. */
export function createS3Store(location: string, config: Config): ObjectStore {
  const { ROUSE_S3_ENDPOINT: endpoint, ROUSE_S3_ACCESS_KEY_ID: accessKeyId } = config;
  const [bucket, ...prefix] = location.slice("s3://".length).split("/").filter(Boolean);
  const client = new S3Client({
    endpoint,
    forcePathStyle: Boolean(endpoint),
    region: config.ROUSE_S3_REGION,
    credentials: accessKeyId ? { accessKeyId, secretAccessKey: config.ROUSE_S3_SECRET_ACCESS_KEY ?? "" } : undefined,
    // Not every store that speaks S3 knows its newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: 5 * SECOND_MS, socketTimeout: 60 * SECOND_MS },
  });
  const place = (key: string) => ({ Bucket: bucket, Key: [...prefix, key].join("/") });
  const fail = failWith(`The object store at ${location} failed`);
  return {
    async put(key, content) {
      await new Upload({ client, params: { ...place(key), Body: content }, partSize: PART_BYTES }).done().catch(fail);
    },
    get: (key) =>
      client.send(new GetObjectCommand(place(key))).then(
        ({ Body }) => Body as Readable,
        (error) => (error instanceof NoSuchKey ? undefined : fail(error)),
      ),
    async remove(key) {
      await client.send(new DeleteObjectCommand(place(key))).catch(fail);
    },
  };
}
