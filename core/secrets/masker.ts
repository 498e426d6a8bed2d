import { FormIndex, type Span } from "./form-index.ts";
import { secretForms } from "./secret-forms.ts";

export const MASK = "[secret]";
const LINE_BREAKS = /[\r\n]/g;

/** Turns positions in a text without its line breaks, asked for in rising order, into positions in the text. */
function positionsIn(text: string): (flatPosition: number) => number {
  const breaks = text.matchAll(LINE_BREAKS);
  let next = breaks.next().value?.index;
  let passed = 0;
  return (flatPosition) => {
    for (; next !== undefined && next <= flatPosition + passed; next = breaks.next().value?.index) passed++;
    return flatPosition + passed;
  };
}

/** Finds and hides secrets. Line breaks are ignored in the search, since `base64` and terminals wrap long values. */
export class Masker {
  readonly #forms = new Map<string, string[]>();
  readonly #parent: Masker | undefined;
  #builtIndex: FormIndex | undefined;

  constructor(parent?: Masker) {
    this.#parent = parent;
  }

  add(secret: string): void {
    if (this.#forms.has(secret)) return;
    this.#forms.set(secret, secretForms(secret));
    this.#builtIndex = undefined;
  }

  /** For a token that has expired. */
  forget(secret: string): void {
    this.#forms.delete(secret);
    this.#builtIndex = undefined;
  }

  /** A masker for these secrets and all of this one's, present and future. */
  including(secrets: string[]): Masker {
    const masker = new Masker(this);
    for (const secret of secrets) masker.add(secret);
    return masker;
  }

  get #index(): FormIndex {
    this.#builtIndex ??= new FormIndex([...this.#forms.values()].flat());
    return this.#builtIndex;
  }

  forms(): string[] {
    return this.#parent?.forms().concat(this.#index.forms) ?? this.#index.forms;
  }

  #findAll(flat: string): Span[] {
    const own = this.#index.find(flat);
    return this.#parent ? own.concat(this.#parent.#findAll(flat)) : own;
  }

  /** Where secrets are in `flat`, in order, with overlapping ones joined. */
  #find(flat: string): Span[] {
    const found = this.#findAll(flat);
    const joined: Span[] = [];
    for (const span of found.sort((left, right) => left[0] - right[0])) {
      const last = joined.at(-1);
      if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
      else joined.push(span);
    }
    return joined;
  }

  mask(text: string): string {
    const spans = this.#find(text.replace(LINE_BREAKS, ""));
    if (spans.length === 0) return text;
    const position = positionsIn(text);
    let masked = "";
    let copied = 0;
    for (const [start, end] of spans) {
      masked += text.slice(copied, position(start)) + MASK;
      copied = position(end - 1) + 1;
    }
    return masked + text.slice(copied);
  }

  /** Masks text that comes in pieces, holding back only an ending that may turn out to begin a secret. */
  stream(): { write(chunk: string): string; end(): string } {
    let held = "";
    return {
      write: (chunk) => {
        const text = held + chunk;
        const flat = text.replace(LINE_BREAKS, "");
        let safe = flat.length;
        for (const form of this.forms()) {
          let at = flat.indexOf(form.charAt(0), flat.length - form.length + 1);
          while (at >= 0 && at < safe && !form.startsWith(flat.slice(at))) at = flat.indexOf(form.charAt(0), at + 1);
          if (at >= 0) safe = Math.min(safe, at);
        }
        safe = this.#find(flat).find(([start, end]) => start < safe && safe < end)?.[0] ?? safe;
        const cut = positionsIn(text)(safe);
        held = text.slice(cut);
        return this.mask(text.slice(0, cut));
      },
      end: () => this.mask(held),
    };
  }

  async isFoundIn(chunks: AsyncIterable<string>): Promise<boolean> {
    const overlap = this.forms().reduce((longest, form) => Math.max(longest, form.length), 1);
    let window = "";
    for await (const chunk of chunks) {
      window = window.slice(-overlap) + chunk.replace(LINE_BREAKS, "");
      if (this.#findAll(window).length > 0) return true;
    }
    return false;
  }
}
