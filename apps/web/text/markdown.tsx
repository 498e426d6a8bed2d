import type { Root } from "mdast";
import { findAndReplace } from "mdast-util-find-and-replace";
import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Link } from "wouter";
import { useProjects } from "../api/queries.ts";

export const threadPath = (code: string): string => `/threads/${code}`;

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

/** Links out of the app go only to the web or to mail, whoever wrote them. */
export function OutLink({
  href,
  children,
  className = "link",
}: {
  href?: string | null;
  children: ReactNode;
  className?: string;
}) {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer" className={className}>
      {children}
    </a>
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
};

/** Anyone's text. HTML in it is shown as it was written. */
export const Markdown = memo(({ text }: { text: string }) => {
  const keys = useProjects().map(({ key }) => key);
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm, [linkThreadCodes, keys]]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
