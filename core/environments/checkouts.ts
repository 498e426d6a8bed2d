import type { User } from "../access/tables.ts";
import { GATEWAY_HOST, gatewayUrl } from "../git/gateway.ts";
import { GIT_PROXY_PATH } from "../machines/driver.ts";
import { quote } from "../machines/shell.ts";
import { checkoutPath } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";

const NO_REPLY_DOMAIN = "users.rouse.invalid";
const TEMPLATE_BYTES = 6000;

const configValue = (text: string): string => JSON.stringify(text.replace(/[\p{Cc}<>]/gu, " ").trim() || "Unknown");

/** Sends git to the gateway, and credits commits to the person who asked. */
export function configureGitScript(owner: User, repositories: Repository[]): string {
  // Submodules and dependencies name the project's repositories by their public addresses.
  const rewrites = repositories.flatMap((repository) => [
    `[url ${configValue(gatewayUrl(repository))}]`,
    ...[`https://github.com/${repository.name}.git`, `git@github.com:${repository.name}.git`].map(
      (url) => `insteadOf = ${url}`,
    ),
  ]);
  const config = [
    `[user]\nname = ${configValue(owner.name)}\nemail = ${configValue(owner.email ?? `${owner.id}@${NO_REPLY_DOMAIN}`)}`,
    `[committer]\nname = Rouse\nemail = rouse@${NO_REPLY_DOMAIN}`,
    `[core]\ngitProxy = ${GIT_PROXY_PATH} for ${GATEWAY_HOST}`,
    "[push]\nautoSetupRemote = true",
    "[init]\ndefaultBranch = main",
    ...rewrites,
  ];
  return `[[ -d ~/.config/git ]] || mkdir -p ~/.config/git; printf '%s\\n' ${quote(config.join("\n"))} >~/.config/git/config`;
}

/** Clones the repository unless it is there, and then prints what the agent should know of it. */
export function checkOutScript(repository: Repository): string {
  const path = quote(checkoutPath(repository));
  const branch = repository.baseBranch ? `--branch=${quote(repository.baseBranch)}` : "";
  return `set -e
[[ -d ${path} ]] && exit
exec 5>>/var/lib/rouse/${quote(`${repository.name.replace("/", "+")}.lock`)}
flock 5
[[ -d ${path} ]] && exit
[[ -e ${path}.partial ]] && rm -rf ${path}.partial
git clone --quiet --template= ${branch} -- ${quote(gatewayUrl(repository))} ${path}.partial
mv -T ${path}.partial ${path}
cd ${path}
read -r head <.git/HEAD
echo "Cloned to $PWD, on branch \${head#ref: refs/heads/}."
shopt -s nocaseglob nullglob
for template in {.github/,,docs/}pull_request_template.[mt]*; do
  echo "Pull requests must follow this template ($template):"
  head -c ${TEMPLATE_BYTES} "$template"
  break
done
[[ ! -e .gitmodules ]] || git submodule --quiet update --init --recursive`;
}
