import type { Hub } from "../../core/hub.ts";
import type { LinearApi } from "./client.ts";
import type { LinearDirectory } from "./directory.ts";

export interface LinearConnection {
  hub: Hub;
  api: LinearApi;
  directory: LinearDirectory;
  /** Where the workspace's uploads are, and the token that they need. */
  uploads: { prefix: string; getToken(): Promise<string> };
}
