import {
  calledFunction,
  callsIn,
  Flag,
  formatBody,
  formatInstruction,
  formatOperand,
  intrinsicName,
  terminator,
} from "@x/ir";
import { expect, test } from "vitest";
import { instructionText, readModule, releaseBody } from "../src";
import { instructionsOf, named, readAll, sample } from "./support";
import { randomProgram } from "./support/programs";

const module = readModule(sample);
const total = module.symbol("total");
const body = total.body();

test("the target, symbols and initializers", () => {
  expect(module).toMatchObject({ sourceName: "café.c", target: { pointerBits: 64, littleEndian: true } });
  expect(module.functions.map(({ name, linkage }) => `${linkage} ${name}`)).toEqual([
    "external total",
    "internal twice",
  ]);
  expect(total.arguments[0].attributes).toEqual({ noalias: true, noundef: true });
  expect(module.symbol("limit").variable()).toMatchObject({ name: "limit", scope: undefined });
  expect(formatOperand(module.symbol("table").initializer())).toBe(
    "{ [3 x i8] { i8 97, i8 10, i8 0 }, ptr getelementptr inbounds (i8, ptr @limit, i64 2), double 2.5 }",
  );
});

test("an address is lowered to steps", () => {
  expect(named(body, "arrayidx")).toMatchObject({
    flags: Flag.inbounds | Flag.nusw,
    steps: [
      { kind: "index", stride: 20n, length: undefined },
      { kind: "field", offset: 4n, field: 1 },
      { kind: "index", stride: 4n, length: 4n },
    ],
  });
});

test("a load has its tag, range, position and text", () => {
  const load = named(body, "2");
  expect([load.bytes, load.range]).toEqual([4, [{ low: 0n, high: 10n }]]);
  expect(load.tag).toMatchObject({ base: { name: "cell" }, access: { name: "int" }, offset: 4n });
  expect(load.tag.base.members[1].type).toBe(load.tag.access);
  expect(load.position).toMatchObject({
    line: 6,
    column: 13,
    file: { name: "café.c", directory: "/project" },
  });
  expect(load.position.scope.subprogram).toBe(total.subprogram());
  expect(instructionText(module, load)).toBe("%2 = load i32, ptr %arrayidx, align 4");
  expect(terminator(load.block).loop).toMatchObject({
    start: { line: 5 },
    end: { line: 8 },
    mustProgress: true,
  });
});

test("debug types are seen through qualifiers", () => {
  expect(body.blocks[0].bindings[0].variable.type.pointee.members).toMatchObject([
    {
      name: "level",
      offsetBits: 32,
      type: { kind: "array", length: 4, element: { signed: false, bytes: 4 } },
    },
  ]);
});

const summary = (text) => {
  const [first] = readAll(readModule(text));
  const bindings = first.blocks.flatMap((block) => block.bindings);
  return [
    formatBody(first),
    bindings.map(({ kind, variable, value, position }) => [kind, variable.name, value.name, position.line]),
  ];
};

test.each([
  ["a byte-order mark and CRLF", `\ufeff${sample.replaceAll("\n", "\r\n")}`],
  ["lone carriage returns", sample.replaceAll("\n", "\r")],
  ["indentation and blank lines", sample.replaceAll("\n", " \n\n\t")],
  ["no final newline", sample.trimEnd()],
  ["metadata over several lines", sample.replaceAll(", scope:", ",\n  scope:")],
  [
    "debug intrinsics",
    sample.replace(
      /#dbg_(\w+)\((.*), (!\d+), (.*), (!\d+)\)/g,
      "call void @llvm.dbg.$1(metadata $2, metadata $3, metadata $4), !dbg $5",
    ),
  ],
  ["typed pointers", sample.replace(/\bptr\b/g, "%struct.cell*")],
])("the same is read with %s", (_name, text) => {
  expect(summary(text)).toEqual(summary(sample));
});

test("a quoted number is a name of its own", () => {
  const text = 'define i8 @f(i8 %0) {\n%"0" = add i8 %0, 1\nbr label %"1"\n"1":\nret i8 %"0"\n}';
  expect(formatBody(readModule(text).functions[0].body())).toContain('%"0" = add i8 %0, i8 1');
});

test("a struct may point to functions that take it", () => {
  const list = readModule(
    "%a = type { void (%a, [2 x %a]*)*, %b }\n%b = type <{ i8, %a addrspace(1)* }>\n@g = external global %a",
  );
  expect(list.symbol("g")).toMatchObject({ defined: false, valueType: { size: 24n, offsets: [0n, 8n] } });
});

test.each([
  ["i8 255", -1n],
  ["i1 true", -1n],
  ["i32 4294967295", -1n],
  ["i128 -170141183460469231731687303715884105728", -(2n ** 127n)],
  ["i16 zeroinitializer", 0n],
  ["double -1.250000e-01", -0.125],
  ["float 0x3FB99999A0000000", Math.fround(0.1)],
  ["double 0xFFF0000000000000", -Infinity],
  ["half 0xHC100", -2.5],
  ["bfloat 0xR3FC0", 1.5],
  ["x86_fp80 0xK3FFF8000000000000000", undefined],
])("the constant %s", (text, value) => {
  expect(readModule(`@g = global ${text}`).symbol("g").initializer().value).toBe(value);
});

test.each([
  ["", "", "readwrite readwrite readwrite readwrite"],
  ["readnone", "", "none none none none"],
  ["argmemonly readonly", "", "read none none none"],
  ["memory(argmem: read)", "", "read none none none"],
  ["inaccessiblemem_or_argmemonly", "", "readwrite readwrite none none"],
  ["memory(read, argmem: readwrite)", "", "readwrite read read read"],
  ["memory(errnomem: write)", "", "none none write none"],
  ["readonly", "memory(argmem: readwrite)", "read none none none"],
])("a call of a function that is '%s', marked '%s'", (callee, site, expected) => {
  const text = `declare void @g(ptr captures(none) readonly) #0\nattributes #0 = { nounwind ${callee} }
    define void @f(ptr %p) {\n call void @g(ptr nonnull align 4 %p) ${site}\n ret void\n}`;
  const [call] = instructionsOf(readModule(text).functions[0].body());
  const { argument, inaccessible, errno, other } = call.attributes.memory;
  expect([argument, inaccessible, errno, other].join(" ")).toBe(expected);
  expect(call.attributes.flags.has("nounwind")).toBe(true);
  expect(call.argumentAttributes).toEqual([{ nocapture: true, access: "read", nonnull: true, align: 4 }]);
});

test("what isn't modelled is opaque, with its operands and successors", () => {
  const unusual = readModule(`
    declare void @g()
    declare i32 @llvm.smax.i32(i32, i32)
    define i32 @f(ptr %0, <4 x i32> %"a b") personality ptr @g {
      %2 = atomicrmw add ptr %0, i32 1 seq_cst, align 4
      %3 = extractelement <4 x i32> %"a b", i64 0
      %4 = frobnicate quickly i32 %2, i32 %3
      call void @g() [ "deopt"(ptr %0) ]
      %5 = call i32 @llvm.smax.i32(i32 %4, i32 0)
      invoke void @g()
              to label %6 unwind label %cleanup
    6:
      indirectbr ptr blockaddress(@f, %cleanup), [label %6]
    cleanup:
      %7 = landingpad { ptr, i32 }
              cleanup
              catch ptr @g
      resume { ptr, i32 } %7
    }`).functions[0].body();
  const all = instructionsOf(unusual);
  expect(all.map(formatInstruction)).toEqual([
    "%2 = atomicrmw ptr %0",
    '%3 = extractelement <4 x i32> %"a b"',
    "%4 = frobnicate unknown %2, i32 %3",
    "call ptr @g, ptr %0",
    "%5 = call i32 @llvm.smax.i32(i32 %4, i32 0)",
    "invoke void @g(), label %6, label %cleanup",
    "indirectbr label %6",
    "%7 = landingpad ptr @g",
    "resume unknown %7",
  ]);
  expect(all.filter((each) => each.pure).map(({ name }) => name)).toEqual(["3"]);
  expect(intrinsicName(all[4])).toBe("smax");
});

test.each([
  ["forward branches", "br label %a\na:\n br label %b\nb:\n ret void", false],
  ["a back edge", "br label %a\na:\n br label %a", true],
  ["a quoted label", 'br label %"a"\n"a":\n br label %"a"', true],
  ["a label without a name", "br label %1\n br label %1", true],
  ["a comment that looks like the label", "br label %a\na:\n br label\t%a\n; a:", true],
])("mayHaveLoops with %s", (_name, code, expected) => {
  expect(readModule(`define void @f() {\n${code}\n}`).functions[0].mayHaveLoops()).toBe(expected);
});

test.each([
  ["plain", ["table", "reads"]],
  ["plain.1", []],
  ["é x", ["escaped"]],
])("@%s may be mentioned by %j", (name, expected) => {
  const module = readModule(`
    @plain = internal global i32 0
    @plain.1 = internal global ptr @plain.1
    @"é x" = internal global i32 0
    @text = constant [2 x i8] c"a@"
    @table = constant [2 x ptr] [ptr null,
      ptr @plain]
    define i32 @reads() {
      %x = load i32, ptr @"plain"
      ret i32 %x
    }
    define ptr @escaped() {
      ret ptr @"\\C3\\A9\\20x"
    }`);
  expect([...module.mayMention(module.symbol(name))].map((symbol) => symbol.name)).toEqual(expected);
});

test.each([0, 1, 2, 3, 4, 5])("the calls of an unread body are those of the body (%i)", (seed) => {
  const text = seed === 0 ? sample : randomProgram(seed);
  const describe = (calls) =>
    calls.map((call) => [call.op, calledFunction(call)?.name, [...call.attributes.flags]]);
  expect(readModule(text).functions.map((fn) => describe([...fn.calls()]))).toEqual(
    readModule(text).functions.map((fn) => describe(callsIn(fn.body()))),
  );
});

test("calls are read alone, unless the rest tells what they call or what is wrong", () => {
  const callees = (code, skips) => {
    const fn = readModule(`declare void @g()\ndefine void @f(ptr %p) {\n${code}\nret void\n}`).symbol("f");
    return Array.from(fn.calls(skips), (call) => calledFunction(call)?.name);
  };
  const throughMemory = "%q = load ptr, ptr %p\n\ttail call void %q()\n; call void @g()\ncall void @g()";
  expect(callees(`%a = add i32 %missing, 1\n${throughMemory}`)).toEqual([undefined, "g"]);
  expect(callees(throughMemory, ({ name }) => name === "g")).toEqual([undefined]);
  expect(callees("%q = bitcast ptr @g to ptr\ncall void %q()")).toEqual(["g"]);
  expect(() => callees("%a = zext i8 0 to i1\ncall void @h()")).toThrow("zext cannot convert");
});

test("a body that was released is read again", () => {
  const fn = readModule(sample).symbol("total");
  const first = fn.body();
  releaseBody(fn);
  expect(fn.body()).not.toBe(first);
  expect(formatBody(fn.body())).toBe(formatBody(first));
});
