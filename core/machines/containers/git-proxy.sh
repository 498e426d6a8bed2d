#!/bin/bash
# Connects standard input and output to the hub's git gateway. A container cannot dial the hub, so this rings, and
# the hub comes in for each direction. The retries carry a running `git push` across a restart of the hub.
call=$(mktemp --directory /run/rouse/gateway/XXXXXXXX) || exit
trap 'kill $(jobs -p) 2>/dev/null; rm -r "$call"' EXIT
socat -u - "UNIX-LISTEN:$call/up,mode=666,accept-timeout=60" <&0 >/dev/null &
socat -u "UNIX-LISTEN:$call/down,mode=666,accept-timeout=60" - &
down=$!
exec <&- >&-
chmod 755 "$call"
socat -u - UNIX-CONNECT:/run/rouse/gateway/bell,retry=120,interval=0.25 <<<"${call##*/}" >/dev/null && wait $down
