import { z } from "zod";
import { cutMiddle } from "../../cut-middle.ts";
import { MAX_FILE_BYTES, readMachineFile, writeMachineFile } from "../../machines/files.ts";
import { quote } from "../../machines/shell.ts";
import { markAsData } from "../mark-as-data.ts";
import { defineTool } from "../tool.ts";
import { commandToolOutput, runForTool } from "./run-for-tool.ts";

const TIMEOUT_SECONDS = 60;

function decode(bytes: Buffer, charset: string | undefined): string {
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return bytes.toString();
  }
}

async function htmlToText(html: string, baseUrl: string): Promise<string> {
  const { convert } = await import("html-to-text");
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: "a", options: { pathRewrite: (href: string) => URL.parse(href, baseUrl)?.href ?? href } },
      ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
      { selector: "img", format: "skip" },
      { selector: "svg", format: "skip" },
    ],
  });
}

export const fetchPage = defineTool({
  name: "fetch_page",
  description: "Fetches a web page from your machine and gives it as text.",
  input: z.object({ url: z.url({ protocol: /^https?$/ }) }),
  async run({ url }, context) {
    const path = `/tmp/page-${context.callId}`;
    const curl = `: >${path}; curl --silent --show-error --location --globoff --compressed --proto =http,https \
--max-filesize ${MAX_FILE_BYTES} --output ${path} --write-out '%{url_effective} %{http_code} %{content_type}' --url ${quote(url)}`;
    const result = await runForTool(context, curl, "/tmp", TIMEOUT_SECONDS);
    if (result.exitCode !== 0) return commandToolOutput(context, result);

    const [, finalUrl = url, status = ""] = /^(\S+) (.*)/.exec(result.head) ?? [];
    const { openShell } = await context.machine();
    const bytes = await readMachineFile(openShell, path, context.interrupted);
    if (bytes.includes(0))
      return { content: `HTTP ${status}: ${bytes.length} bytes that are not text, saved as ${path}.` };
    const body = decode(bytes, /charset="?([\w-]+)/i.exec(status)?.[1]);
    const text = context.masker.mask(/html/i.test(status) ? await htmlToText(body, finalUrl) : body);
    if (text.length > context.maxCharacters) await writeMachineFile(openShell, path, Buffer.from(text));
    const page = cutMiddle(text, context.maxCharacters, `the whole text is in ${path}`);
    return { content: `HTTP ${status}\n${markAsData(url, null, page)}`, isError: !status.startsWith("2") };
  },
});
