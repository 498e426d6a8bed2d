apiVersion: v2
name: rouse
description: A self-hosted hub for background coding agents
version: 0.1.0
appVersion: 0.1.0
# The first release whose exec, over WebSocket, can close standard input.
kubeVersion: ">=1.30.0-0"
