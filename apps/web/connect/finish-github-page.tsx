import { useSuspenseQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useSearchParams } from "wouter";
import { call } from "../api/client.ts";
import { Page } from "../ui/page.tsx";
import { Loading } from "../ui/placeholders.tsx";

/** Takes the new app's credentials from GitHub, and goes on to install it. */
function FinishGitHub() {
  const { code = "", state = "" } = Object.fromEntries(useSearchParams()[0]);
  // The code works once.
  const { installUrl } = useSuspenseQuery({
    queryKey: ["github app", code],
    queryFn: () => call("connect.finishGitHub", { code, state }),
    staleTime: "static",
    retry: false,
  }).data;
  useEffect(() => location.replace(installUrl), [installUrl]);
  return <Loading />;
}

export function FinishGitHubPage() {
  return (
    <Page title="Connecting GitHub">
      <FinishGitHub />
    </Page>
  );
}
