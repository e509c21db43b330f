import { Interpreter, Memory, prepareForAnalysis, promoteLocals, verifyBody } from "@x/ir";
import { expect, test } from "vitest";
import { readModule } from "../../src";
import { randomProgram } from "../support/programs";

function run(code, i32, seed) {
  const memory = new Memory();
  const out = memory.buffer("out");
  const elements = Array.from({ length: 8 }, (_, k) => ({ ...out, offset: BigInt(4 * k) }));
  for (const element of elements) memory.store(element, i32, element.offset * 3n - 7n);
  const { kind, value, accesses } = new Interpreter().trace(code, [out, seed], { memory });
  const contents = elements.map((element) => memory.load(element, i32));
  return { result: { kind, value, contents }, accesses };
}

const programs = Array.from({ length: Number(process.env.PROGRAMS ?? 200) }, (_, seed) =>
  readModule(randomProgram(seed), `seed ${seed}`),
);

/** Prepares a function that arrives already promoted. */
function prepareTwice(fn) {
  const { body } = promoteLocals(fn);
  return prepareForAnalysis({ body: () => body });
}

test.each([prepareForAnalysis, promoteLocals, prepareTwice])(
  "%o keeps the result and the memory",
  (prepare) => {
    let emptied = 0;
    for (const module of programs) {
      const fn = module.symbol("f");
      const { body, loops } = prepare(fn);
      expect(verifyBody(body), module.file).toBeUndefined();
      expect(
        loops.loops.every((loop) => loop.preheader && loop.latches.length === 1),
        module.file,
      ).toBe(true);
      emptied += Number(body.blocks[0].instructions.filter(({ op }) => op === "alloca").length <= 2);
      for (const seed of [1n, 6n]) {
        const expected = run(fn, fn.signature.result, seed).result;
        expect(expected.kind, module.file).toBe("returned");
        expect(run(body, fn.signature.result, seed).result, module.file).toEqual(expected);
      }
    }
    expect(emptied).toBeGreaterThan(20);
  },
  600_000,
);

test("every flow through a scalar that a run shows is in the loop's record", () => {
  const seen = { readBeforeWritten: 0, liveAfter: 0, private: 0 };
  for (const module of programs) {
    const fn = module.symbol("f");
    const prepared = promoteLocals(fn);
    const { accesses } = run(fn, fn.signature.result, 1n);
    for (const loop of prepared.loops.loops) {
      const within = (iteration) =>
        !iteration || iteration.run.loop.header === prepared.originalBlock(loop.header)
          ? iteration
          : within(iteration.run.outer);
      for (const use of prepared.scalarsOf(loop)) {
        let written = null;
        for (const { object, kind, iteration } of accesses) {
          if (object.name !== use.local.name) continue;
          const now = within(iteration);
          if (kind === "write") written = now;
          else if (now !== (written ?? undefined)) {
            const claim = now && (!written || written.run === now.run) ? "readBeforeWritten" : "liveAfter";
            expect(use[claim], `${module.file}: ${use.local.name} ${claim}`).toBe(true);
            seen[claim]++;
          }
        }
        seen.private += Number(use.written && !use.readBeforeWritten);
      }
    }
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
}, 600_000);
