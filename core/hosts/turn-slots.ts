/** Of ROUSE_MAX_TURNS, how many more a full worker takes on for projects that have none running on it. */
const SPARE_SHARE = 0.2;

/** The turns that one worker is running, and whether it has room for another. */
export class TurnSlots {
  readonly #running = new Set<{ projectId: string }>();
  readonly #usual: number;
  readonly most: number;

  constructor(usual: number) {
    this.#usual = usual;
    this.most = usual + Math.ceil(usual * SPARE_SHARE);
  }

  get free(): number {
    return Math.max(0, this.#usual - this.#running.size);
  }

  hasRoomFor(projectId: string): boolean {
    if (this.free > 0) return true;
    return this.#running.size < this.most && !this.#running.values().some((turn) => turn.projectId === projectId);
  }

  take(projectId: string): Disposable {
    const turn = { projectId };
    this.#running.add(turn);
    return { [Symbol.dispose]: () => void this.#running.delete(turn) };
  }
}
