# Starts one service unless it is running, and waits until it is ready.
# Given: root, name, data, seed, exports, command, probe, timeout_seconds. PORT is exported.
# Prints "earlier RUN" if the run before ended by itself, and then "ready RUN", "died RUN" or "late RUN".
# A run holds RUN.lock while it lives, and leaves RUN.exit unless the machine's sleep ended it.
[[ -d $root/run ]] || mkdir -p "$root/run"
cd "$root/run" || exit
exec 8>>"$name.starting"
flock 8

run=
[[ -e $name.current ]] && read -r run <"$name.current"
if [[ -z $run ]] || flock --nonblock --shared "$run.lock" true; then
  [[ -s $run.exit ]] && echo "earlier $run"
  run=$name-${EPOCHREALTIME//[^0-9]/}
  echo "$run" >"$name.current"
  exec 9>"$run.lock"
  flock 9
  set -m
  (
    set +m
    (
      set -e
      export DATA=$root/$data
      if [[ ! -d $DATA ]]; then
        [[ -e $DATA.partial ]] && rm -rf "$DATA.partial"
        if [[ -d $seed ]]; then cp -a "$seed" "$DATA.partial"; else mkdir "$DATA.partial"; fi
        mv -T "$DATA.partial" "$DATA"
      fi
      cd "$DATA"
      set -- "$command" "$PORT" "$DATA"
      eval "$exports"
      PORT=$2 DATA=$3 exec bash -c "$1"
    ) >>"$run.log" 2>&1 9>&- &
    echo $! >"$run.pid"
    wait $!
    echo $? >"$run.exit"
  ) &>/dev/null 8>&- &
  set +m
  exec 9>&-
fi

pause=0.01 SECONDS=0
until (: <>"/dev/tcp/127.0.0.1/$PORT" && eval "$probe") &>/dev/null; do
  [[ -s $run.exit ]] && rm "$name.current" && echo "died $run" && exit 0
  ((SECONDS >= timeout_seconds)) && echo "late $run" && exit 0
  ((SECONDS > 1)) && pause=0.1
  sleep $pause
done
echo "ready $run"
