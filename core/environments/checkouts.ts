import type { User } from "../access/tables.ts";
import { GATEWAY_HOST, gatewayUrl } from "../git/gateway.ts";
import { GIT_PROXY_PATH, STATE_PATH } from "../machines/driver.ts";
import { quote } from "../machines/shell.ts";
import { checkoutPath } from "../projects/repositories.ts";
import type { Repository } from "../projects/tables.ts";
import type { Checkout } from "../threads/tables.ts";
import { headBeforePath } from "./checkout-state.ts";

const NO_REPLY_DOMAIN = "users.rouse.invalid";
const TEMPLATE_BYTES = 6000;

const configValue = (text: string): string => JSON.stringify(text.replace(/[\p{Cc}<>]/gu, " ").trim() || "Unknown");

/** Sends git to the gateway, and credits commits to the person who asked. */
export function configureGitScript(owner: Pick<User, "id" | "name" | "email">, repositories: Repository[]): string {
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
    "[push]\ndefault = current\nautoSetupRemote = true",
    "[branch]\nautoSetupMerge = simple",
    "[init]\ndefaultBranch = main",
    ...rewrites,
  ];
  return `[[ -d ~/.config/git ]] || mkdir -p ~/.config/git; printf '%s\\n' ${quote(config.join("\n"))} >~/.config/git/config`;
}

/** The last line of a `fetchScript` starts with this if HEAD has changed since setup last ended. */
export const HEAD_MOVED = "HEAD moved to";

/** A `cloneScript` that fails with this has left a checkout to work in. */
export const LACKS_SUBMODULES = "The checkout is there, but not all of its submodules.";

const UPDATE_SUBMODULES = "[[ ! -e .gitmodules ]] || git submodule --quiet update --init --recursive";

// Git itself refuses a switch or a fast-forward that would lose uncommitted work or commits.
function moveToTargetScript({ ref, branch, commit }: Checkout): string {
  const tip = commit ? quote(commit) : "FETCH_HEAD";
  const fetch = `git fetch --quiet -- origin ${quote(ref)}`;
  if (!branch) return `${fetch}\ngit switch --quiet --detach ${tip}`;
  const name = quote(branch);
  return `${fetch}
git show-ref --quiet --verify refs/heads/${name} || git branch --quiet -- ${name} ${tip}
git switch --quiet -- ${name}
git merge --quiet --ff-only ${tip}
${ref === `refs/heads/${branch}` ? `git branch --quiet --set-upstream-to=origin/${name}` : ""}`;
}

/** Clones the repository, unless it is there. */
export function cloneScript(repository: Repository, target?: Checkout): string {
  const path = quote(checkoutPath(repository));
  const branch = repository.baseBranch ? `--branch=${quote(repository.baseBranch)}` : "";
  return `set -e
exec 5>>${STATE_PATH}/${quote(`${repository.name.replace("/", "+")}.lock`)}
flock 5
if [[ ! -d ${path} ]]; then
  [[ -e ${path}.partial ]] && rm -rf ${path}.partial
  git clone --quiet --template= ${branch} -- ${quote(gatewayUrl(repository))} ${path}.partial 5>&-
  mv -T ${path}.partial ${path}
fi
exec 5>&-
cd ${path}
${target ? moveToTargetScript(target) : ""}
${UPDATE_SUBMODULES} || { echo "${LACKS_SUBMODULES}"; exit 1; }`;
}

/** Brings a checkout up to date, at `target` or else on `baseBranch`, and discards nothing. */
export function fetchScript(repository: Repository, baseBranch: string | undefined, target?: Checkout): string {
  const fastForward = `${baseBranch ? `git switch --quiet -- ${quote(baseBranch)}` : ""}
if git rev-parse --quiet --verify @{upstream} &>/dev/null; then
  git -c advice.diverging=false merge --quiet --ff-only @{upstream} ||
    { echo "The branch cannot be fast-forwarded. It is left as it was, with any uncommitted work."; exit 1; }
fi`;
  const noted = headBeforePath(repository);
  return `set -e
read -r before 2>/dev/null <${noted} || { before=$(git rev-parse --quiet --verify HEAD || true); echo "$before" >${noted}; }
git fetch --quiet --prune origin
${target ? moveToTargetScript(target) : fastForward}
after=$(git rev-parse --quiet --verify HEAD || true)
[[ $after != "$before" ]] || exit 0
${UPDATE_SUBMODULES}
echo "${HEAD_MOVED} $after"`;
}

/** Fails, with the cause, unless HEAD is `commit` and no tracked file differs from it. */
export function verifyScript(repository: Repository, commit: string): string {
  return `set -e
cd ${quote(checkoutPath(repository))}
head=$(git rev-parse HEAD)
[[ $head == ${quote(commit)} ]] || { echo "it is at $head"; exit 1; }
changed=$(git status --porcelain --untracked-files=no)
[[ -z $changed ]] || { echo "these files are changed:"; head -n 20 <<<"$changed"; exit 1; }`;
}

/** Prints what the agent should know of a checkout that is new to it. */
export function describeScript(repository: Repository): string {
  return `cd ${quote(checkoutPath(repository))}
read -r head <.git/HEAD
[[ $head == ref:* ]] && head="on branch \${head#ref: refs/heads/}" || head="at commit $head"
echo "Checked out at $PWD, $head."
shopt -s nocaseglob nullglob
for template in {.github/,,docs/}pull_request_template.[mt]*; do
  echo "Pull requests must follow this template ($template):"
  head -c ${TEMPLATE_BYTES} "$template"
  break
done`;
}
