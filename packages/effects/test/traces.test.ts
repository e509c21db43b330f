import { Interpreter, promoteLocals } from "@x/ir";
import { compileC, dependenceVectors, generateIdiom, IDIOM_PRELUDE, realize, sampleInputs } from "@x/testing";
import { expect, test } from "vitest";
import { FunctionEffects } from "../src";

test("accesses that meet in the interpreter are never called disjoint", async () => {
  const seeds = Array.from({ length: 120 }, (_, seed) => seed);
  const module = await compileC(IDIOM_PRELUDE + seeds.map(generateIdiom).join(""));
  const interpreter = new Interpreter();
  const counts = { met: 0, disjoint: 0 };
  for (const seed of seeds) {
    const { body } = promoteLocals(module.symbol(`idiom${seed}`));
    const effects = new FunctionEffects(body);
    const own = body.blocks
      .flatMap((block) => block.instructions)
      .filter(({ op }) => op === "load" || op === "store");
    const met = new Set();
    for (const input of sampleInputs(body.function, 8, seed)) {
      const { memory, args } = realize(body.function, input);
      const run = interpreter.trace(body, args, { memory, globals: "arbitrary", steps: 3000 });
      if (run.kind !== "returned") continue;
      for (const { source, sink } of dependenceVectors(run.accesses)) {
        met.add(`${own.indexOf(source.instruction)} ${own.indexOf(sink.instruction)}`);
      }
    }
    for (const [i, [a]] of own.map((instruction) => effects.effectOf(instruction).accesses).entries()) {
      for (const [j, [b]] of own.map((instruction) => effects.effectOf(instruction).accesses).entries()) {
        const apart =
          effects.alias(a.pointer, b.pointer).kind === "disjoint" || effects.tagsForbidOverlap(a, b);
        expect(apart && met.has(`${i} ${j}`), generateIdiom(seed)).toBe(false);
        counts.disjoint += Number(apart);
        counts.met += Number(met.has(`${i} ${j}`));
      }
    }
  }
  expect(Math.min(counts.met, counts.disjoint)).toBeGreaterThan(80);
});
