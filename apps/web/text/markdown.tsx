import type { Html, Root } from "mdast";
import { findAndReplace } from "mdast-util-find-and-replace";
import { memo } from "react";
import { ErrorBoundary } from "react-error-boundary";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Link } from "wouter";
import { useProjects } from "../api/queries.ts";
import { threadPath } from "../shell/places.ts";
import { OutLink } from "./out-link.tsx";

/** Captures the code, and its project's key. */
export const THREAD_CODE = /(?<![\w/-])@?(([A-Z][A-Z0-9]*)-\d+)\b/g;

/** Only the keys of real projects, so that UTF-8 and SHA-256 stay words. */
function linkThreadCodes(keys: string[]) {
  return (tree: Root) =>
    findAndReplace(
      tree,
      [
        new RegExp(THREAD_CODE),
        (_: string, code: string, key: string) =>
          keys.includes(key) && { type: "link", url: threadPath(code), children: [{ type: "text", value: code }] },
      ],
      { ignore: ["link", "linkReference"] },
    );
}

const components: Components = {
  a: ({ href, children }) =>
    href?.startsWith(threadPath("")) ? (
      <Link href={href} className="link">
        {children}
      </Link>
    ) : (
      <OutLink href={href}>{children}</OutLink>
    ),
  // Loading an image would tell its host whatever the author put in the address.
  img: ({ src, alt }) => <OutLink href={src}>Image: {alt || src}</OutLink>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  table: ({ children }) => (
    <div tabIndex={0} className="table-scroller">
      <table>{children}</table>
    </div>
  ),
};

/** Left to itself, the library would run the lines of pasted markup together. */
const htmlAsWritten: Options["remarkRehypeOptions"] = {
  handlers: {
    html: (_, { value }: Html) => ({
      type: "element",
      tagName: "samp",
      properties: {},
      children: [{ type: "text", value }],
    }),
  },
};

export const Verbatim = ({ text }: { text: string }) => <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>;

/** Anyone's text. HTML in it is shown as it was written. */
export const Markdown = memo(({ text }: { text: string }) => {
  const keys = useProjects().map(({ key }) => key);
  return (
    <div className="markdown">
      {/* Nesting that is deep enough overflows the stack. */}
      <ErrorBoundary fallback={<Verbatim text={text} />} resetKeys={[text]}>
        <ReactMarkdown
          remarkPlugins={[
            [remarkGfm, { singleTilde: false }],
            [linkThreadCodes, keys],
          ]}
          remarkRehypeOptions={htmlAsWritten}
          components={components}
        >
          {text}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
});
