/** Keeps the two ends of a long text. `note` says where the rest can be found. */
export function cutMiddle(text: string, maxCharacters: number, note = ""): string {
  if (text.length <= maxCharacters) return text;
  const half = Math.floor(maxCharacters / 2);
  return `${text.slice(0, half)}\n[… the middle is left out${note && `; ${note}`} …]\n${text.slice(-half)}`.toWellFormed();
}
