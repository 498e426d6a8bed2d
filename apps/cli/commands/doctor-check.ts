/** Says what it found, or throws how to fix it. Nothing means that it is switched off. */
export type Check = [name: string, run: () => Promise<string | undefined>];
