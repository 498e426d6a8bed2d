import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import { Children, type ReactNode, startTransition, useEffect, useState } from "react";
import { Button } from "./button.tsx";
import { Loading } from "./placeholders.tsx";

const FIRST_ROWS = 30;

/** Cuts a long list short until the page has been drawn, which hundreds of rows out of sight would hold up. */
export function useFirstRows<Item>(items: Item[]): Item[] {
  const [isWhole, setWhole] = useState(items.length <= FIRST_ROWS);
  useEffect(() => startTransition(() => setWhole(true)), []);
  return isWhole ? items : items.slice(0, FIRST_ROWS);
}

export function Row({
  lead,
  title,
  detail,
  children,
}: {
  lead?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5">
      {lead}
      <div className="min-w-0 flex-1 basis-36 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 font-medium">{title}</div>
        {detail && <div className="mt-0.5 text-xs text-muted">{detail}</div>}
      </div>
      {children && <div className="flex items-center gap-2">{children}</div>}
    </li>
  );
}

/** A card of rows, or a line that says there are none. */
export function Rows({ empty, children }: { empty?: string; children: ReactNode }) {
  const rows = useFirstRows(Children.toArray(children));
  if (Array.isArray(children) && children.length === 0)
    return <p className="card px-4 py-6 text-center text-muted">{empty}</p>;
  return <ul className="card">{rows}</ul>;
}

interface PagedRowsProps<Page> {
  pages: UseInfiniteQueryResult<InfiniteData<Page>>;
  empty: string;
  children(page: Page): ReactNode[];
}

export function PagedRows<Page>({ pages, empty, children }: PagedRowsProps<Page>) {
  if (pages.error && !pages.data) throw pages.error;
  if (!pages.data) return <Loading />;
  return (
    <>
      <Rows empty={empty}>{pages.data.pages.flatMap(children)}</Rows>
      {pages.hasNextPage && (
        <Button className="mx-auto flex!" action={() => pages.fetchNextPage({ throwOnError: true })}>
          Show more
        </Button>
      )}
    </>
  );
}
