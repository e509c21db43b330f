import type { Module } from "@x/ir";
import { explainOrders, type NestModel, type TransformedNest } from "@x/loop-report";
import { attempt, type Outcome } from "./outcome";
import { remembered } from "./remembered";

/** The user's transformations with the distributions that they need, and their outcome. */
interface Transformed {
  readonly steps: readonly string[];
  readonly transformed: Outcome<TransformedNest> | undefined;
}

const ordersOf = remembered((module: Module, loop: string) => explainOrders(module, loop));

export const modelOf: (module: Module, loop: string) => NestModel = remembered(
  (module: Module, loop: string) => ordersOf(module, loop).model(),
);

/** The list of transformations is JSON, so that an equal list is the same argument. */
export const transform: (module: Module, loop: string, list: string) => Transformed = remembered(
  (module: Module, loop: string, list: string) => {
    const orders = ordersOf(module, loop);
    const transformations: string[] = JSON.parse(list);
    const steps = attempt(() => orders.fit(transformations)).value ?? transformations;
    return { steps, transformed: steps.length > 0 ? attempt(() => orders.transform(steps)) : undefined };
  },
);
