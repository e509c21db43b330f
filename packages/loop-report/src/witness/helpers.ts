import { FunctionEffects } from "@x/effects";
import { type Argument, type GlobalVariable, type IrFunction, promoteLocals, type Type } from "@x/ir";
import { memberOf } from "./readings";

/** A store that a function repeats, to a global or through a parameter. */
export interface RepeatedStore {
  readonly object: Argument | GlobalVariable;
  readonly member: bigint | undefined;
  readonly type: Type;
}

const found = new WeakMap<IrFunction, readonly RepeatedStore[]>();

/** What a function's own loops write, even if its other effects are unknown. Precondition: it is defined. */
export function storesInLoops(fn: IrFunction): readonly RepeatedStore[] {
  if (!found.has(fn)) found.set(fn, findStores(fn));
  return found.get(fn)!;
}

function findStores(fn: IrFunction): RepeatedStore[] {
  const { body, loops } = promoteLocals(fn);
  const effects = new FunctionEffects(body);
  return loops.roots
    .flatMap(({ blocks }) => blocks.flatMap(({ instructions }) => instructions))
    .flatMap((store) => {
      if (store.op !== "store") return [];
      const [pointer, { type }] = store.operands;
      return effects
        .objectsOf(pointer)
        .flatMap(({ value: object }) =>
          object.kind === "argument" || object.kind === "global"
            ? { object, member: memberOf(pointer), type }
            : [],
        );
    });
}
