import { useState } from "react";
import { Link } from "wouter";
import { call, type Output } from "../api/client.ts";
import { useMe } from "../api/queries.ts";
import { labelOf } from "../text/format.ts";
import { Button } from "../ui/button.tsx";
import { Copyable } from "../ui/copying.tsx";
import { Doorway } from "./doorway.tsx";

export function LinkAccountPage({ token }: { token: string }) {
  const me = useMe();
  const [offer, setOffer] = useState<Output<"accounts.link">>();
  return (
    <Doorway title="Link an account">
      {offer ? (
        <>
          <p>
            To finish, send this as <b>{offer.name}</b> on {labelOf(offer.platform)}. Give the code to nobody.
          </p>
          <Copyable label="The message to send" text={`!link ${offer.code}`} />
        </>
      ) : (
        <>
          <p>
            The account that asked for this link will act as you, <b>{me.name}</b>. Go on only if you asked for it
            yourself.
          </p>
          <Button look="primary" className="h-10!" action={() => call("accounts.link", { token }).then(setOffer)}>
            Get a code
          </Button>
        </>
      )}
      <Link href="/" className="link mt-2">
        Go to the app
      </Link>
    </Doorway>
  );
}
