import { readlinkSync, symlinkSync, unlinkSync } from "node:fs";

const LOOK_AGAIN_MS = 200;

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code;

/**
 * The lock is a link to its holder's process id, so that one left by a killed process can be told from one in use.
 * @param {string} lock
 */
function isStale(lock) {
  try {
    const holder = Number(readlinkSync(lock));
    // A container's process has the same id after each restart.
    return holder === process.pid || !process.kill(holder, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/**
 * @param {string} lock
 * @returns {boolean}
 */
function tryToTake(lock) {
  try {
    symlinkSync(String(process.pid), lock);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  }
  // Under a second lock, or the slower of two processes would remove the one that a third has just taken.
  if (isStale(lock) && tryToTake(`${lock}-stale`)) {
    if (isStale(lock)) unlinkSync(lock);
    unlinkSync(`${lock}-stale`);
  }
  return false;
}

/**
 * Of commands that start together, one installs and the others wait for it. No library is there yet to do this.
 * @param {string} lock
 * @param {() => boolean} isInstalled
 * @param {() => void} install
 */
export function installOnce(lock, isInstalled, install) {
  if (isInstalled()) return;
  for (let looks = 0; !tryToTake(lock); looks++) {
    if (looks === 1) console.error(`Waiting for the command that holds ${lock}`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOOK_AGAIN_MS);
  }
  try {
    if (!isInstalled()) install();
  } finally {
    unlinkSync(lock);
  }
}
