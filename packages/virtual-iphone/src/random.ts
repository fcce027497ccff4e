import { createHash } from "node:crypto";

/** Repeatable choices: the same seed gives the same sequence. */
export class Random {
  readonly #seed: string;
  #draws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** From `min` to `max`, both included. */
  int(min: number, max: number): number {
    const bits = createHash("sha256")
      .update(`${this.#seed}:${this.#draws++}`)
      .digest()
      .readUInt32BE();
    return min + (bits % (max - min + 1));
  }

  pick<T>(choices: readonly [T, ...T[]]): T {
    return choices[this.int(0, choices.length - 1)] ?? choices[0];
  }
}
