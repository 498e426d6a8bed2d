import { dataDirectory } from "../../../bin/places.mjs";
import { readKept } from "../data-folder.ts";
import { call, findHub } from "../hub-client.ts";

export async function signIn(): Promise<void> {
  const hub = findHub(process.env);
  const { path } = await call(hub, "users.signInLink", {});
  // A session works only at the address that the hub takes for its own.
  const data = dataDirectory(process.env);
  const publicUrl = hub.url === readKept(data, "url") ? readKept(data, "public-url") : undefined;
  console.log(`${publicUrl ?? hub.url}${path}`);
}
