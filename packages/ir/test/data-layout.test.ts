import { expect, test } from "vitest";
import { DataLayout, FunctionBuilder, Interpreter, intConstant } from "../src";

const x86_64 = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const i386 = "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128";

// The sizes and alignments are those of the System V ABIs, and of LangRef's defaults.
test.each([
  ["char and double", x86_64, (l) => l.struct([l.int(8), l.float("double")]), 16n, 8],
  ["char and double on i386", i386, (l) => l.struct([l.int(8), l.float("double")]), 12n, 4],
  ["packed", x86_64, (l) => l.struct([l.int(8), l.int(32)], { packed: true }), 5n, 1],
  ["tail padding", x86_64, (l) => l.array(l.struct([l.pointer(), l.int(8)]), 3), 48n, 8],
  ["long double", x86_64, (l) => l.float("x86_fp80"), 16n, 16],
  ["long double on i386", i386, (l) => l.float("x86_fp80"), 12n, 4],
  ["i64 by default", "", (l) => l.int(64), 8n, 4],
  ["an odd width", x86_64, (l) => l.int(24), 4n, 4],
  ["wider than any listed", x86_64, (l) => l.int(129), 32n, 16],
  ["three floats", x86_64, (l) => l.vector(l.float("float"), 3), 16n, 16],
  ["a vector of bits", x86_64, (l) => l.vector(l.int(1), 16), 2n, 2],
  ["another address space", x86_64, (l) => l.pointer(270), 4n, 4],
  ["beyond 2^53 bytes", x86_64, (l) => l.array(l.int(8), 2n ** 60n + 1n), 2n ** 60n + 1n, 1],
])("layout of %s", (_name, spec, make, size, align) => {
  const layout = new DataLayout(spec);
  expect(make(layout)).toMatchObject({ size, align });
  expect(make(layout)).toBe(make(layout));
});

function sumBelow(finishPhi) {
  const layout = new DataLayout();
  const i32 = layout.int(32);
  const builder = new FunctionBuilder("sum", { layout, parameters: [{ name: "n", type: i32 }], result: i32 });
  const [entry, loop, exit] = [builder.current, builder.block("loop"), builder.block("exit")];
  const total = builder.alloca(i32);
  builder.store(total, intConstant(i32, 0));
  builder.jump(loop);
  builder.current = loop;
  const i = builder.phi(i32, "i");
  builder.store(total, builder.binary("add", builder.load(i32, total), i));
  const next = builder.binary("add", i, intConstant(i32, 1));
  builder.branch(builder.compare("slt", next, builder.arguments[0]), loop, exit);
  builder.current = exit;
  builder.return(builder.load(i32, total));
  if (finishPhi) {
    i.operands.push(intConstant(i32, 0), next);
    i.incoming.push(entry, loop);
  }
  return builder.finish();
}

test("a built function runs", () => {
  expect(new Interpreter().run(sumBelow(true), [5n])).toMatchObject({ kind: "returned", value: 10n });
});

test("the builder refuses an unfinished phi", () => {
  expect(() => sumBelow(false)).toThrow("doesn't list the predecessors");
});
