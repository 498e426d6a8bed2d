# Runs one command at most once, apart from the connection that asked, and keeps its output and exit code on disk.
# Given: record (path without ending), fence_file, fence, sample_bytes, directory, exports, and script (unset: only look).
# Prints a line (the exit code, "unknown" or "fenced") and then the start of the output.
# The line ends in " groups" if /etc/group has been written since the command began.
newest=0
[[ -e $fence_file ]] && read -r newest <"$fence_file"
((newest > fence)) && echo fenced && exit
((newest < fence)) && echo "$fence" >"$fence_file"

set -m
(
  set +m -C
  exec 9>"$record.pid" || exit
  set +C
  [[ -v script ]] || exit
  echo "$BASHPID" >&9
  [[ -e $record.killed ]] && exit
  : >"$record.began"
  # A pipe, because writing to /dev/stderr would truncate a file. Past 256 MiB only the end is kept.
  coproc sink {
    exec 3>&1 >>"$record.out" 9>&-
    (trap '' XFSZ; ulimit -f 262144; exec cat) || { printf '\n[output over 256 MiB left out]\n'; tail -c 65536; }
  }
  exec 7<&"${sink[0]}" 8>&"${sink[1]}" {sink[0]}<&- {sink[1]}>&-
  set -m
  (
    cd "$directory" 2>/dev/null || cd /workspace
    # A project's variables come last, since they may have any name.
    set -- "$record" "$script"
    eval "$exports"
    ROUSE_COMMAND=$1 exec bash -c "$2"
  ) >&8 2>&1 3>&- 4>&- 7<&- 8>&- 9>&- &
  set +m
  echo $! >&9
  [[ -e $record.killed ]] && kill -KILL -- -$!
  wait $!
  code=$?
  # A server left in the background holds the pipe open. The sink is waited for only while it has output to store,
  # or no writer is left.
  exec 6</proc/self/fd/8
  exec 8>&-
  for _ in {1..50}; do
    read -r -t 0.1 <&7
    (($? > 128)) && read -t 0 <&6 || break
  done
  echo "$code" >"$record.exit"
) &>/dev/null &
set +m
wait $! 2>/dev/null

read -r runner <"$record.pid"
for ((round = 0; ; round++)); do
  [[ ! -s $record.exit && /proc/$runner/fd/9 -ef $record.pid ]] || break
  if ((round < 40)); then sleep 0.05; else sleep 0.5; fi
done
code=unknown
[[ -s $record.exit ]] && read -r code <"$record.exit"
[[ -e $record.began && ! $record.began -nt /etc/group ]] && code+=" groups"
echo "$code"
[[ -s $record.out ]] || exit 0
exec head -c "$sample_bytes" "$record.out"
