import { call, findHub } from "../hub-client.ts";

export async function signIn(): Promise<void> {
  const hub = findHub(process.env);
  const { path } = await call(hub, "users.signInLink", {});
  console.log(`${hub.url}${path}`);
}
