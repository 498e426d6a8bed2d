import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, closeSync, constants, fstatSync, openSync, renameSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { basename, dirname } from "node:path";

// Sockets are reached through /proc/self/fd, because a socket's path may be no longer than 107 bytes.
const O_PATH = 0o10000000;

/** Connects to a socket in a folder that a machine can write to, where a link could point at one of the host's. */
export async function connectWithoutLinks(path: string): Promise<Socket> {
  const descriptor = openSync(path, O_PATH | constants.O_NOFOLLOW);
  try {
    if (!fstatSync(descriptor).isSocket()) throw new Error("The machine's shell socket was replaced");
    const socket = connect(`/proc/self/fd/${descriptor}`);
    await once(socket, "connect");
    return socket;
  } finally {
    closeSync(descriptor);
  }
}

/** Listens at `path`, taking it over from whichever process listened there before. */
export async function takeOverSocket(path: string, onConnection: (socket: Socket) => void): Promise<Server> {
  const descriptor = openSync(dirname(path), O_PATH);
  try {
    // Closing a server unlinks the name that it was bound to, which by then may be another process's.
    const temporary = `/proc/self/fd/${descriptor}/${randomUUID()}`;
    const server = createServer({ allowHalfOpen: true }, onConnection).listen(temporary).unref();
    await once(server, "listening");
    chmodSync(temporary, 0o666);
    renameSync(temporary, `/proc/self/fd/${descriptor}/${basename(path)}`);
    return server;
  } finally {
    closeSync(descriptor);
  }
}
