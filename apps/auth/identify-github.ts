import type { PlatformPerson } from "../../core/access/people.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { createGitHubClient } from "../github/client.ts";
import { readGitHubSettings } from "../github/settings.ts";

/** The connected organization is the one that owns the app. An installation proves nothing: anyone may install a public app. */
export async function identifyOnGitHub(hub: Hub, accessToken: string): Promise<PlatformPerson> {
  const settings = readGitHubSettings(hub.env);
  if (!settings) throw new Refusal("CONFLICT", "GitHub is not connected.");
  const asPerson = createGitHubClient(settings, hub.clock, accessToken);
  const [{ data: app }, { data: person }, addresses] = await Promise.all([
    createGitHubClient(settings, hub.clock).apps.getAuthenticated(),
    asPerson.users.getAuthenticated(),
    // An app without the permission to read addresses still signs people in.
    asPerson.users.listEmailsForAuthenticatedUser().then(
      ({ data }) => data,
      () => [],
    ),
  ]);
  const owner = app && "login" in app.owner ? app.owner.login : undefined;
  const belongsTo = (org: string) =>
    asPerson.orgs.getMembershipForAuthenticatedUser({ org }).then(
      ({ data }) => data.state === "active",
      () => false,
    );
  const isMember = owner !== undefined && (owner === person.login || (await belongsTo(owner)));
  const { email, visibility } = addresses.find(({ primary, verified }) => primary && verified) ?? {};
  return {
    platform: "github",
    externalId: String(person.id),
    name: person.name || person.login,
    email,
    isEmailVerified: email !== undefined,
    isEmailPrivate: visibility !== "public",
    standing: isMember ? "member" : "outsider",
  };
}
