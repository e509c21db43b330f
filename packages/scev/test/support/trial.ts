import { formatBody, Interpreter, Memory, promoteLocals } from "@x/ir";
import { readModule } from "@x/llvm";
import { Random } from "@x/testing";
import { auditor } from "./audit";
import { EDGES, randomProgram } from "./programs";

/** Runs one random program on several inputs. Returns a description of the first false claim, if there is one. */
export function tryProgram(seed, inputs, tally) {
  const text = randomProgram(seed);
  const code = promoteLocals(readModule(text).functions[0]);
  // A pointer that runs away overflows too late for the interpreter to see it.
  const trustEndlessRuns = !text.includes("getelementptr");
  const audit = auditor(code, tally);
  const random = new Random(seed + 1e6);
  for (let input = 0; input < inputs; input++) {
    const integers = Array.from({ length: 4 }, () =>
      BigInt(random.chance(0.8) ? random.pick(EDGES) : random.between(-128, 127)),
    );
    const setUp = (steps) => {
      const memory = new Memory();
      return [[...integers, memory.buffer("p")], { memory, steps, trustEndlessRuns }];
    };
    const [fault] = audit(...setUp(4000));
    if (fault === undefined) continue;
    // The audit may have stopped short of the undefined behaviour that excuses the claim.
    if (new Interpreter().run(code.body, ...setUp(1_000_000)).kind === "undefined") continue;
    return `seed ${seed}, arguments ${integers}: ${fault}\n${formatBody(code.body)}`;
  }
  return undefined;
}
