import { PREFIX_LENGTH } from "./form-index.ts";

/** Anything shorter would be found all over ordinary text. */
export const MIN_SECRET_LENGTH = 6;
const MIN_LINE_LENGTH = 32;

/** The characters that encode `bytes` whatever surrounds them, for each of the three places a byte can fall. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    return encoded.slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + bytes.length) * 8) / 6));
  });
}

/** The ways in which a secret shows up in text, each without line breaks. */
export function secretForms(value: string): string[] {
  const secret = value.trim().toWellFormed();
  if (secret.length < MIN_SECRET_LENGTH) return [];
  const bytes = Buffer.from(secret);
  const base64 = [bytes.toString("base64"), ...base64Forms(bytes)];
  const strictUrl = encodeURIComponent(secret).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  const url = [
    encodeURIComponent(secret),
    strictUrl,
    strictUrl.replaceAll("%20", "+"),
    strictUrl.replaceAll("%2F", "/"),
    new URLSearchParams({ v: secret }).toString().slice("v=".length),
  ];
  const forms = [
    secret,
    JSON.stringify(secret).slice(1, -1),
    // One line of a private key is too much to show; its header and footer are no secret.
    ...secret
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith("-----")),
    ...url,
    ...url.map((form) => form.replace(/%[0-9A-F]{2}/g, (code) => code.toLowerCase())),
    ...base64,
    ...base64.map((form) => form.replaceAll("+", "-").replaceAll("/", "_")),
  ];
  return [...new Set(forms.map((form) => form.replace(/[\r\n]/g, "")))].filter((form) => form.length >= PREFIX_LENGTH);
}
