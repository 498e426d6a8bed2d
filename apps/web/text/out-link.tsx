import type { ReactNode } from "react";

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
