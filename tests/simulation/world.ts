import { createHash } from "node:crypto";
import { setImmediate as settled } from "node:timers/promises";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

interface Happening {
  at: number;
  happen(): void | Promise<void>;
}

/** The one source of time, chance and order. Nothing happens except in its loop, so a seed always replays. */
export class World {
  /** True time, in ms from the start. */
  now = 0;
  readonly random: () => number;
  /** Soonest last. */
  private readonly agenda: Happening[] = [];
  private readonly digest = createHash("sha256");

  constructor(
    seed: number,
    private readonly print: (line: string) => void = () => {},
  ) {
    const generator = mersenne(seed);
    this.random = () => uniformFloat64(generator);
  }

  int(min: number, max: number): number {
    return min + Math.floor(this.random() * (max - min + 1));
  }

  chance(probability: number): boolean {
    return this.random() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.int(0, choices.length - 1)] as T;
  }

  /** Gives the function that calls it off. */
  after(ms: number, happen: Happening["happen"]): () => void {
    const happening = { at: this.now + Math.max(0, Math.ceil(ms)), happen };
    this.agenda.splice(this.agenda.findLastIndex(({ at }) => at > happening.at) + 1, 0, happening);
    return () => {
      const index = this.agenda.indexOf(happening);
      if (index >= 0) this.agenda.splice(index, 1);
    };
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, () => resolve()));
  }

  /** Does real I/O while everything else stands still, so that how long it takes changes nothing. */
  outside<T>(work: () => PromiseLike<T>): Promise<T> {
    return new Promise((resolve, reject) => this.after(0, async () => await work().then(resolve, reject)));
  }

  note(line: string): void {
    const stamped = `${(this.now / 1000).toFixed(3).padStart(8)} ${line}`;
    this.digest.update(stamped);
    this.print(stamped);
  }

  /** Of everything noted, with its time. Two plays of one seed have the same. */
  fingerprint(): string {
    return this.digest.copy().digest("hex").slice(0, 16);
  }

  /** Runs the world until `story` ends. */
  async play<T>(story: () => Promise<T>): Promise<T> {
    let over = false;
    const ending = story().finally(() => (over = true));
    ending.catch(() => {});
    for (await settled(); !over; await settled()) {
      const next = this.agenda.pop();
      if (!next) throw new Error("The story waits for something that will never happen");
      this.now = next.at;
      await next.happen();
    }
    return ending;
  }
}
