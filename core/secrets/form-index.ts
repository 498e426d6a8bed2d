export type Span = [start: number, end: number];

export const PREFIX_LENGTH = 4;
const BITS_PER_CHARACTER = 4;
const HASH_MASK = 2 ** (PREFIX_LENGTH * BITS_PER_CHARACTER) - 1;

/** Each character shifts the oldest one out, so the hash of the last few is kept up in one step. */
const roll = (hash: number, code: number): number => ((hash << BITS_PER_CHARACTER) ^ code) & HASH_MASK;

/** Finds any of many strings in one pass, however many there are. Everything that is stored goes through it. */
export class FormIndex {
  readonly forms: string[];
  readonly #byHash: Map<number, string[]>;
  readonly #isHashUsed: Uint8Array;

  constructor(forms: string[]) {
    this.forms = forms;
    this.#byHash = Map.groupBy(forms, (form) =>
      form
        .slice(0, PREFIX_LENGTH)
        .split("")
        .reduce((hash, unit) => roll(hash, unit.charCodeAt(0)), 0),
    );
    this.#isHashUsed = new Uint8Array(forms.length > 0 ? HASH_MASK + 1 : 0);
    for (const hash of this.#byHash.keys()) this.#isHashUsed[hash] = 1;
  }

  find(text: string): Span[] {
    const found: Span[] = [];
    if (this.forms.length === 0) return found;
    const isHashUsed = this.#isHashUsed;
    for (let last = 0, hash = 0; last < text.length; last++) {
      hash = roll(hash, text.charCodeAt(last));
      if (isHashUsed[hash] === 0 || last < PREFIX_LENGTH - 1) continue;
      const start = last + 1 - PREFIX_LENGTH;
      for (const form of this.#byHash.get(hash) ?? [])
        if (text.startsWith(form, start)) found.push([start, start + form.length]);
    }
    return found;
  }
}
