import { buffer } from "node:stream/consumers";
import { Hono } from "hono";
import { programEnvironment, startProgram } from "../../../../core/run-program.ts";
import { covers } from "./github-app.ts";
import type { Site } from "./site.ts";

/** Real git over HTTP, by git's own CGI program, behind installation tokens. */
export function gitHttp(site: Site): Hono {
  return new Hono().all("/:owner/:repo{[^/]+\\.git}/*", async (context) => {
    const { pathname, search } = new URL(context.req.url);
    const basic = Buffer.from(context.req.header("authorization")?.replace(/^Basic /, "") ?? "", "base64").toString();
    const name = `${context.req.param("owner")}/${context.req.param("repo").replace(/\.git$/, "")}`;
    const repository = site.findRepository(name);
    const permissions = site.permissionsOf(basic.replace("x-access-token:", ""), repository);
    if (!repository || !permissions)
      return context.text("Invalid username or token.", 401, { "www-authenticate": 'Basic realm="GitHub"' });
    const level = context.req.url.includes("git-receive-pack") ? "write" : "read";
    if (!covers(permissions, "contents", level)) return context.text("Write access to repository not granted.", 403);

    const backend = startProgram(["git", "http-backend"], {
      env: {
        ...programEnvironment,
        GIT_PROJECT_ROOT: repository.directory,
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROTOCOL: context.req.header("git-protocol"),
        REMOTE_USER: "app",
        REQUEST_METHOD: context.req.method,
        PATH_INFO: pathname.slice(`/${name}.git`.length),
        QUERY_STRING: search.slice(1),
        CONTENT_TYPE: context.req.header("content-type"),
        HTTP_CONTENT_ENCODING: context.req.header("content-encoding"),
      },
    });
    backend.stdin.end(Buffer.from(await context.req.arrayBuffer()));
    backend.stderr.resume();
    const answer = await buffer(backend.stdout);
    if (level === "write" && context.req.method === "POST") await repository.onPush();
    const endOfHead = answer.indexOf("\r\n\r\n");
    const headers = new Headers(
      answer
        .subarray(0, endOfHead)
        .toString()
        .split("\r\n")
        .map((line) => line.split(": ") as [string, string]),
    );
    return new Response(answer.subarray(endOfHead + 4), {
      status: Number.parseInt(headers.get("status") ?? "200", 10),
      headers,
    });
  });
}
