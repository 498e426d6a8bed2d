/** The start of a PNG, which is all that says its size. */
export function pngHeader(width, height) {
  const png = Buffer.from("89504e470d0a1a0a0000000d4948445200000000000000000806000000000000000000000049444154", "hex");
  png.writeUInt32BE(width, 16);
  png.writeUInt32BE(height, 20);
  return png;
}
