import { createHash } from "node:crypto";
import { Frame } from "../../packages/device/src/screen/pixels";
import { Display } from "../../packages/virtual-iphone/src/display/display";
import type { World } from "./world";

type Method = (this: unknown, ...args: unknown[]) => Promise<unknown>;

const REMEMBERED_MAX = 5000;
const remembered = new Map<string, Promise<unknown>>();

function keyOf(name: string, inputs: unknown[]): string {
  const hash = createHash("sha1").update(name);
  for (const input of inputs) hash.update(input instanceof Frame ? input.png : (JSON.stringify(input) ?? ""));
  return hash.digest("hex");
}

/**
 * Images are drawn and decoded on other threads, which finish in any order. Until the function that this gives is
 * called, that work is done with the world standing still, and the same pixels are decoded only once.
 */
export function steadyPixels(world: World): () => void {
  const undo: (() => void)[] = [];
  const wrap = (prototype: object, name: string, wrapper: (real: Method) => Method): void => {
    const real = Reflect.get(prototype, name) as Method;
    Reflect.set(prototype, name, wrapper(real));
    undo.push(() => Reflect.set(prototype, name, real));
  };
  wrap(
    Display.prototype,
    "png",
    (real) =>
      function () {
        const drawing = real.call(this);
        return world.outside(() => drawing);
      },
  );
  for (const name of ["changedCells", "inkIn", "isBlack", "toWebp"] satisfies (keyof Frame)[])
    wrap(
      Frame.prototype,
      name,
      (real) =>
        function (...args) {
          if (remembered.size > REMEMBERED_MAX) remembered.clear();
          const key = keyOf(name, [this, ...args]);
          const result = remembered.get(key) ?? real.apply(this, args);
          remembered.set(key, result);
          return world.outside(() => result);
        },
    );
  return () => {
    for (const restore of undo) restore();
  };
}
