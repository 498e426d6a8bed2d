import { QueryClientProvider } from "@tanstack/react-query";
import { Tooltip } from "radix-ui";
import { lazy, StrictMode, useLayoutEffect } from "react";
import { createRoot } from "react-dom/client";
import { Toaster } from "sonner";
import { Route, Switch } from "wouter";
import { queryClient } from "./api/queries.ts";
import { useTheme } from "./shell/preferences.ts";
import { prefetch } from "./shell/prefetch.ts";
import { Shell } from "./shell/shell.tsx";
import { LinkAccountPage } from "./sign-in/link-account-page.tsx";
import { SignInPage } from "./sign-in/sign-in-page.tsx";
import "./styles.css";
import { Fallible } from "./ui/placeholders.tsx";

const ReferencePage = lazy(() => import("./reference/reference-page.tsx"));

function App() {
  const [theme] = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <Tooltip.Provider delayDuration={500}>
      {/* With no Suspense here, what is on the screen stays until the next page is ready. */}
      <Fallible>
        <Switch>
          <Route path="/sign-in" component={SignInPage} />
          <Route path="/reference" component={ReferencePage} />
          <Route path="/link/:token">{({ token }) => <LinkAccountPage token={token} />}</Route>
          <Route component={Shell} />
        </Switch>
      </Fallible>
      <Toaster theme={theme} position="top-center" toastOptions={{ className: "font-sans" }} />
    </Tooltip.Provider>
  );
}

// The hub has been upgraded, and the code that this page asks for is gone.
window.addEventListener("vite:preloadError", () => navigator.onLine && location.reload());

if (!/^\/(sign-in|reference)/.test(location.pathname)) await prefetch(location.pathname);
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
