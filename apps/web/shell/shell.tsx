import { Dialog } from "radix-ui";
import { lazy, Suspense, useDeferredValue, useState } from "react";
import { Route, Switch, useLocation } from "wouter";
import { NewThreadPage } from "../thread/new-thread-page.tsx";
import { ThreadPage } from "../thread/thread-page.tsx";
import { OVERLAY } from "../ui/dialog.tsx";
import { Fallible, Loading, NotFound } from "../ui/placeholders.tsx";
import { OpenSidebar } from "../ui/top-bar.tsx";
import { Palette } from "./palette.tsx";
import { SETTINGS_PATH, threadPath } from "./places.ts";
import { useShortcut } from "./shortcuts.ts";
import { Sidebar } from "./sidebar.tsx";
import { useMatchesMedia } from "./use-matches-media.ts";
import { useThreadFeed } from "./use-thread-list.ts";

const SettingsRoutes = lazy(() => import("../settings/settings-routes.tsx"));
const PlaygroundPage = lazy(() => import("../playground/playground-page.tsx"));

export function Shell() {
  const [path, navigate] = useLocation();
  // The last page stays until the next has its data, which is sooner than a spinner would be gone.
  // The first page too: once Suspense has shown its fallback, React keeps that up for 300 ms.
  // A thread has been prefetched, and deferred it would be drawn afresh for each answer that the sidebar gets.
  const shownPath = useDeferredValue(path, path.startsWith(threadPath("")) ? path : "");
  const feed = useThreadFeed();
  const hasRoom = useMatchesMedia("(min-width: 48rem)");
  // Going anywhere closes the drawer.
  const [drawerPath, setDrawerPath] = useState<string>();
  if (drawerPath && drawerPath !== path) setDrawerPath(undefined);
  const [isSearching, setSearching] = useState(false);
  useShortcut("search", () => setSearching(true));
  useShortcut("newThread", () => navigate("/"));
  useShortcut("write", () => document.querySelector<HTMLElement>("[data-composer]")?.focus());

  const sidebar = <Sidebar {...feed} onSearch={() => setSearching(true)} />;
  return (
    <div className="flex h-dvh">
      {hasRoom ? (
        <div className="w-64 shrink-0">{sidebar}</div>
      ) : (
        <Dialog.Root open={drawerPath === path} onOpenChange={() => setDrawerPath(undefined)}>
          <Dialog.Overlay className={OVERLAY} />
          <Dialog.Content
            aria-describedby={undefined}
            onOpenAutoFocus={(event) => event.preventDefault()}
            className="fixed inset-y-0 left-0 z-40 w-[min(20rem,85vw)] bg-canvas shadow-float outline-none"
          >
            <Dialog.Title className="sr-only">Sidebar</Dialog.Title>
            {sidebar}
          </Dialog.Content>
        </Dialog.Root>
      )}
      <main className="flex min-w-0 flex-1 flex-col overflow-hidden bg-panel md:my-2 md:mr-2 md:rounded-xl md:border md:shadow-xs">
        <OpenSidebar value={() => setDrawerPath(path)}>
          <Suspense fallback={<Loading />}>
            {shownPath ? (
              <Fallible key={shownPath} hasTopBar>
                <Switch location={shownPath}>
                  <Route path="/" component={NewThreadPage} />
                  <Route path="/threads/:code">{({ code }) => <ThreadPage code={code.toUpperCase()} />}</Route>
                  <Route path="/playground" component={PlaygroundPage} />
                  <Route path={SETTINGS_PATH}>
                    <SettingsRoutes path={shownPath} />
                  </Route>
                  <Route component={NotFound} />
                </Switch>
              </Fallible>
            ) : (
              <Loading />
            )}
          </Suspense>
        </OpenSidebar>
      </main>
      {isSearching && <Palette onClose={() => setSearching(false)} />}
    </div>
  );
}
