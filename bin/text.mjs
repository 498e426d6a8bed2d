/**
 * The text of a file that a person wrote, with Unix line ends. Any encoding but UTF-8 is refused, since a secret that
 * is misread cannot be checked.
 * @param {Uint8Array} bytes
 * @param {string} name
 */
export function decodeText(bytes, name) {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${name} is not text in UTF-8. Save it as that.`);
  }
}
