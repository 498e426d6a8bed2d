import { useState } from "react";
import { useSearchParams } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { isRefusal, request, requestJson } from "../api/client.ts";
import { useHubOptions } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/marks.tsx";
import { Doorway } from "./doorway.tsx";

const REASONS = new Map([
  [
    "unable_to_get_user_info",
    "That account is not a member of the connected organization or workspace. Ask an admin for an invitation.",
  ],
  ["access_denied", "The sign-in was cancelled."],
]);

/** Never another site, whatever the link says. */
function ownPath(next: string | null): string {
  const url = URL.parse(next ?? "/", location.origin);
  return url?.origin === location.origin ? `/${url.pathname.replace(/^\/+/, "")}${url.search}` : "/";
}

export function SignInPage() {
  const [query] = useSearchParams();
  const secret = useLocationProperty(() => location.hash.slice(1));
  const providers = useHubOptions()?.providers;
  const error = query.get("error");
  // Another link pasted into this tab changes only the hash, and loads nothing.
  const [refusal, setRefusal] = useState(
    error ? { secret, message: REASONS.get(error) ?? "The sign-in did not work. Try again." } : undefined,
  );
  const fault = refusal?.secret === secret && refusal.message;
  const next = ownPath(query.get("next"));

  // On a click, so that a mail scanner that opens the link does not use it up.
  async function redeemLink() {
    try {
      await request("/auth/sign-in/link", { secret });
      location.replace(next);
    } catch (error) {
      // After any other failure the link is still good, so its button stays.
      if (!isRefusal(error)) throw error;
      setRefusal({ secret, message: (error as Error).message });
    }
  }

  async function leaveFor(provider: string) {
    const { url } = await requestJson<{ url: string }>("/auth/sign-in/social", { provider, callbackURL: next });
    location.assign(url);
  }

  const offersLink = secret && !fault;
  return (
    <Doorway title="Sign in to Rouse">
      {fault && (
        <div role="alert">
          <Notice tone="bad">{fault}</Notice>
        </div>
      )}
      {offersLink ? (
        <Button look="primary" className="h-10!" action={redeemLink} autoFocus>
          Sign in with this link
        </Button>
      ) : (
        providers?.map((provider, index) => (
          <Button
            key={provider}
            look={index === 0 ? "primary" : "plain"}
            className="h-10!"
            action={() => leaveFor(provider)}
          >
            Continue with {labelOf(provider)}
          </Button>
        ))
      )}
      <p className="mt-2 text-muted">
        {offersLink ? (
          "The link works once."
        ) : (
          <>
            {providers?.length ? "Or ask" : "Ask"} an admin for a sign-in link. On the hub’s host,{" "}
            <code className="font-mono text-xs whitespace-nowrap text-ink">rouse sign-in</code> prints one.
          </>
        )}
      </p>
    </Doorway>
  );
}
