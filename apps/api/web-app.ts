import sirv from "sirv";
import { buildWebApp, WEB_BUILD } from "../../bin/web-build.mjs";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { githubWebUrl } from "../github/settings.ts";
import { nothingHere } from "./route.ts";

function securityHeaders(hub: Hub): Map<string, string> {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    // The component libraries position their menus with inline styles. A style can load nothing from elsewhere.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' blob: data:",
    "font-src 'self'",
    "connect-src 'self'",
    // A GitHub App's manifest is handed over in a form.
    `form-action 'self' ${githubWebUrl(hub.env)}`,
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ];
  const headers = new Map([
    ["content-security-policy", policy.join("; ")],
    ["x-content-type-options", "nosniff"],
    ["referrer-policy", "same-origin"],
    ["cross-origin-opener-policy", "same-origin"],
  ]);
  if (hub.config.ROUSE_URL?.startsWith("https:")) headers.set("strict-transport-security", "max-age=31536000");
  return headers;
}

/** The app's files, and its page for any other path that a browser asks for. */
export function webAppRoute(hub: Hub): HttpRoute {
  // `dev` reads the folder on each request, since the build may come after this.
  const files = sirv(WEB_BUILD, { dev: true, etag: true, gzip: true });
  let built: Promise<void> | undefined;
  return async (request, response, path) => {
    const isAsset = path.startsWith("assets/");
    const isPage = path === "" || request.headers.accept?.includes("text/html");
    if (!["GET", "HEAD"].includes(request.method ?? "") || !(isAsset || isPage)) throw nothingHere();
    built ??= buildWebApp();
    await built.catch((error) => {
      built = undefined;
      throw error;
    });
    response.setHeaders(securityHeaders(hub));
    // An asset's name holds the hash of its content.
    response.setHeader("cache-control", isAsset ? "public, max-age=31536000, immutable" : "no-cache");
    files(isAsset ? request : Object.assign(request, { url: "/" }), response, () => {
      response.removeHeader("cache-control");
      throw nothingHere();
    });
  };
}
