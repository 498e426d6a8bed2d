# Puts what save.sh printed, less its first line, into a new checkout. Given: checkout, mark, archive.
exec 5>>"$mark.lock"
flock 5
[[ -e $mark ]] && exit
# Whatever comes of it, it is not tried again over the agent's later work.
trap ': >"$mark"' EXIT
set -e
cd "$checkout"
refs=()
{
  while read -r line && [[ $line ]]; do refs+=("$line"); done
  git index-pack --stdin >/dev/null
} <"$archive"

for line in "${refs[@]}"; do
  read -r kind id name <<<"$line"
  case $kind in
    branch)
      git update-ref "refs/heads/$name" "$id"
      git branch --quiet --set-upstream-to="origin/$name" "$name" 2>/dev/null || :
      ;;
    stash) git stash store --quiet --message "$name" "$id" ;;
    on) git symbolic-ref HEAD "refs/heads/$name" ;;
    detached) git update-ref --no-deref HEAD "$id" ;;
    edits) git read-tree --reset -u "$id" ;;
    staged) git read-tree --reset "$id" ;;
  esac
done
rm "$archive"
git status --short --branch | sed -n 1,30p
