# Prints a checkout's state: a fingerprint and, unless that is the known one, a list of refs, an empty line and a pack.
# A checkout with no work of its own has the fingerprint "untouched", and nothing after it.
# The checkout's own index, refs and files are left alone.
# Given: checkout, mark, has_checkpoint, known, base, max_file_bytes.
# A new disk must not be saved over the checkpoint that it has yet to be given.
[[ $has_checkpoint && ! -e $mark ]] && exit
: >>"$mark"
cd "$checkout" 2>/dev/null && [[ -d .git ]] || exit 0
# Many turns only read. Two programs show that nothing is here but the base branch as it was fetched.
if [[ ${known:-untouched} == untouched ]]; then
  tips=($(git for-each-ref --format='%(objectname)' refs/heads refs/stash "refs/remotes/origin/${base:-HEAD}" 2>&1))
  if [[ ${#tips[@]} == 2 && ${tips[0]} == "${tips[1]}" ]]; then
    status=$(git --no-optional-locks status --porcelain --branch --untracked-files=normal 2>&1)
    [[ $status =~ ^'## '[^[:space:]]+...origin/[^[:space:]]+$ ]] && echo untouched && exit
  fi
fi
set -eo pipefail
export GIT_INDEX_FILE=$PWD/.git/checkpoint-$BASHPID
errors=$GIT_INDEX_FILE.errors
trap 'code=$?; ((code == 0)) || tail -n 3 "$errors"; rm -f "$GIT_INDEX_FILE" "$errors"; exit $code' EXIT
exec 2>"$errors"
[[ ! -e .git/index ]] || cp -p .git/index "$GIT_INDEX_FILE"

head=$(git rev-parse --quiet --verify HEAD) || :
# An index with conflicts has no tree.
staged=$(git write-tree) || staged=
git add --update
git ls-files -z --others --exclude-standard | while IFS= read -r -d '' path; do
  [[ $path == */ ]] || printf './%s\0' "$path"
done | xargs -0 -r sh -c 'find "$@" -maxdepth 0 -size -"$0"c \( -type l -o -readable \) -printf "%p\0"' "$max_file_bytes" |
  git update-index --add -z --stdin 2>/dev/null
edits=$(git write-tree)

read -r current <.git/HEAD
refs=$(
  git for-each-ref --format='branch %(objectname) %(refname:lstrip=2)' refs/heads
  [[ ! -s .git/logs/refs/stash ]] || git stash list --format='stash %H %gs' | tac
  [[ $current == ref:* ]] && echo "on - ${current#ref: refs/heads/}" || echo "detached $head"
  echo "edits $edits"
  echo "staged ${staged:-${head:-$edits}}"
)
fingerprint=$(git hash-object --stdin <<<"$refs")
echo "$fingerprint"
[[ $fingerprint != "$known" ]] || exit 0

printf '%s\n\n' "$refs"
export GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}=checkpoint
{
  while read -r kind id _; do
    [[ $kind == branch || $kind == stash || $kind == detached ]] && echo "$id"
  done <<<"$refs"
  for tree in $edits $staged; do git commit-tree --no-gpg-sign ${head:+-p "$head"} -m checkpoint "$tree"; done
  # Only the base is counted on to be there later: a pushed branch may be merged and deleted.
  for ref in HEAD $base; do git rev-parse --quiet --verify "^refs/remotes/origin/$ref" || :; done
} | git pack-objects --quiet --revs --stdout
