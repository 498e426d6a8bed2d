// What holds for a command wherever it runs. `rouse connect` loads this file, so it imports nothing.

/** How much of each end of a long output is fetched: far more than is shown, so that no cut falls inside a secret. */
export const SAMPLE_BYTES = 256 * 1024;

/** Nobody is there to answer a prompt, close an editor or turn a page. */
export const UNATTENDED_VARIABLES = { GIT_TERMINAL_PROMPT: "0", GIT_EDITOR: "true", PAGER: "cat" };
