import { Hono } from "hono";
import { type Echoes, OWN_MESSAGE } from "./chat-methods.ts";
import type { Methods } from "./web-api.ts";
import type { FileInfo, Workspace } from "./workspace.ts";

export function addFile(workspace: Workspace, origin: string, name: string, bytes: Uint8Array): FileInfo {
  const id = `F${workspace.files.size + 1}`;
  const info = { id, name, title: name, size: bytes.length, url_private_download: `${origin}/files/${id}` };
  workspace.files.set(id, { info, bytes });
  return info;
}

export function fileMethods(workspace: Workspace, { onPost }: Echoes): Methods {
  return {
    "files.info": ({ file = "" }) =>
      workspace.files.has(file) ? { file: workspace.files.get(file)?.info } : { error: "file_not_found" },

    "files.getUploadURLExternal": ({ filename = "", length }, origin) => {
      if (!Number(length)) return { error: "invalid_arguments" };
      const { id } = addFile(workspace, origin, filename, new Uint8Array());
      return { file_id: id, upload_url: `${origin}/uploads/${id}` };
    },

    "files.completeUploadExternal": ({ files: json = "[]", channel_id: channel = "", thread_ts, initial_comment }) => {
      const files = (JSON.parse(json) as FileInfo[]).flatMap(({ id }) => workspace.files.get(id)?.info ?? []);
      if (files.length === 0) return { error: "file_not_found" };
      const text = initial_comment ?? "";
      onPost(workspace.add({ channel, thread_ts, subtype: "file_share", text, files, ...OWN_MESSAGE }));
      return { files };
    },
  };
}

export function fileHost(workspace: Workspace, token: string): Hono {
  return new Hono()
    .get("/files/:id", (context) => {
      const file = workspace.files.get(context.req.param("id"));
      // Slack does not refuse: it answers 200 with its sign-in page.
      if (!file || context.req.header("authorization") !== `Bearer ${token}`)
        return context.html("<!DOCTYPE html><title>Sign in to Slack</title>");
      return context.body(new Uint8Array(file.bytes), 200, { "content-type": "application/octet-stream" });
    })
    .post("/uploads/:id", async (context) => {
      const file = workspace.files.get(context.req.param("id"));
      if (!file) return context.notFound();
      const isForm = context.req.header("content-type")?.startsWith("multipart/");
      const sent = isForm ? ((await context.req.formData()).get("body") as File) : context.req;
      file.bytes = new Uint8Array(await sent.arrayBuffer());
      return context.text("OK");
    });
}
