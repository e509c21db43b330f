/** A seeded source of small choices. */
export function chooser(seed) {
  let state = ((seed * 2654435761) % 2147483646) + 1;
  const below = (bound) => {
    state = (state * 48271) % 2147483647;
    return state % bound;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

const prelude = `
target datalayout = "e-i64:64"
%pair = type { i32, i32, i8, ptr }
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define linkonce_odr ptr @smaller(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %x, %y
  br i1 %less, label %first, label %second
first:
  ret ptr %a
second:
  ret ptr %b
}
define internal i32 @clobber(ptr byval(%pair) %copy) {
  %second = getelementptr %pair, ptr %copy, i32 0, i32 1
  %x = load i32, ptr %second
  store i32 99, ptr %copy
  ret i32 %x
}
define internal { i32, i32 } @swapped(i32 %a, i32 %b) {
  %result = alloca { i32, i32 }
  store i32 %b, ptr %result
  %second = getelementptr i32, ptr %result, i32 1
  store i32 %a, ptr %second
  %both = load { i32, i32 }, ptr %result
  ret { i32, i32 } %both
}
define internal i64 @coerced(i64 %both) {
  %parts = alloca { i32, i32 }
  store i64 %both, ptr %parts, align 4
  %low = load i32, ptr %parts
  %high = getelementptr i32, ptr %parts, i32 1
  store i32 %low, ptr %high
  %result = load i64, ptr %parts, align 4
  ret i64 %result
}
define internal void @bump(ptr %p, i32 %times) {
entry:
  %none = icmp eq i32 %times, 0
  br i1 %none, label %done, label %loop
loop:
  %k = phi i32 [ %times, %entry ], [ %left, %loop ]
  %old = load i32, ptr %p
  %both = call { i32, i32 } @swapped(i32 %k, i32 %old)
  %same = extractvalue { i32, i32 } %both, 0
  %new = add i32 %same, %k
  store i32 %new, ptr %p
  %left = sub i32 %k, 1
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}`;

/**
 * A module in the style of unoptimised clang, whose `i32 @f(ptr %out, i32 %seed)` has random control flow,
 * cleanups, scalars, structs and calls. It always ends, is always defined, and touches `out[0]` to `out[7]`.
 */
export function randomProgram(seed) {
  const { below, pick } = chooser(seed);
  const lines = [];
  let count = 0;
  const emit = (text) => lines.push(`  ${text}`);
  const value = (text) => {
    emit(`%v${++count} = ${text}`);
    return `%v${count}`;
  };
  const scalar = () => pick(["%x", "%y", "%z"]);
  const struct = () => pick(["%s", "%t"]);
  const field = () => value(`getelementptr inbounds %pair, ptr ${struct()}, i32 0, i32 ${below(2)}`);
  const element = (bound = 8) => value(`getelementptr i32, ptr %out, i64 ${below(bound)}`);
  const place = () => pick([scalar, scalar, scalar, field, element])();
  const read = () => value(`load i32, ptr ${place()}`);
  const write = (stored, to = place()) => emit(`store i32 ${stored}, ptr ${to}`);
  const copy = (to, from, bytes) =>
    emit(`call void @llvm.memcpy.p0.p0.i64(ptr ${to}, ptr ${from}, i64 ${bytes}, i1 false)`);
  const statements = [
    () => write(value(`${pick(["add", "xor", "mul", "sub"])} i32 ${read()}, ${read()}`)),
    () => write(below(9)),
    () => write(read()),
    () =>
      copy(
        ...pick([
          ["%s", "%t"],
          ["%t", "%s"],
        ]),
        pick([8, 24]),
      ),
    () =>
      copy(
        ...pick([
          [struct(), element(7)],
          [element(7), struct()],
        ]),
        8,
      ),
    () => copy(scalar(), field(), 4),
    () => emit(`call void @llvm.memset.p0.i64(ptr ${struct()}, i8 ${pick([0, -2])}, i64 8, i1 false)`),
    () => write(value(`load i32, ptr ${value(`call ptr @smaller(ptr ${place()}, ptr ${place()})`)}`)),
    () => write(value(`call i32 @clobber(ptr byval(%pair) ${struct()})`)),
    () =>
      emit(
        `store { i32, i32 } ${value(`call { i32, i32 } @swapped(i32 ${read()}, i32 7)`)}, ptr ${struct()}`,
      ),
    () => {
      const both = value(`load i64, ptr ${pick([struct, () => element(7)])()}, align 4`);
      if (below(2) === 0) write(below(9));
      emit(`store i64 ${value(`call i64 @coerced(i64 ${both})`)}, ptr ${struct()}`);
    },
    () => {
      const least = value(`call ptr @smaller(ptr ${place()}, ptr ${place()})`);
      if (below(3) === 0) write(below(9));
      write(value(`load i32, ptr ${value(`call ptr @smaller(ptr ${least}, ptr ${place()})`)}`));
    },
    () => emit(`call void @bump(ptr ${place()}, i32 ${below(3)})`),
    () => emit(`store ptr ${place()}, ptr %p`),
    () => write(read(), value("load ptr, ptr %p")),
    () => {
      emit("call void @llvm.lifetime.start.p0(i64 4, ptr %fresh)");
      write(read(), "%fresh");
      write(value("load i32, ptr %fresh"));
      emit("call void @llvm.lifetime.end.p0(i64 4, ptr %fresh)");
    },
  ];
  const allowed = statements.filter((_, k) => k < 3 || below(2) === 0);
  const fill = (most) => {
    for (let k = below(most + 1); k > 0; k--) pick(allowed)();
  };
  const size = 2 + below(6);
  const target = () => `label %b${below(size)}`;

  lines.push(prelude, "define i32 @f(ptr %out, i32 %seed) {", "entry:");
  for (const name of ["x", "y", "z", "fresh", "fuel", "cleanup.dest.slot"]) emit(`%${name} = alloca i32`);
  for (const name of ["%s", "%t"]) {
    emit(`${name} = alloca %pair`);
    emit(`call void @llvm.memset.p0.i64(ptr ${name}, i8 0, i64 24, i1 false)`);
  }
  emit("%p = alloca ptr");
  emit("store ptr %out, ptr %p");
  for (const [name, initial] of [
    ["%x", "%seed"],
    ["%y", 3],
    ["%z", -5],
    ["%fuel", 25],
  ])
    write(initial, name);
  emit("br label %b0");
  for (let block = 0; block < size; block++) {
    lines.push(`b${block}:`);
    const fuel = value(`sub i32 ${value("load i32, ptr %fuel")}, 1`);
    write(fuel, "%fuel");
    emit(
      `br i1 ${value(`xor i1 ${value(`icmp sgt i32 ${fuel}, 0`)}, true`)}, label %exit, label %work${block}`,
    );
    lines.push(`work${block}:`);
    fill(4);
    if (below(3) === 0) {
      write(below(3), "%cleanup.dest.slot");
      emit(`br label %${pick(["inner", "inner", "outer"])}`);
    } else {
      emit(
        `br i1 ${value(`trunc i32 ${value(`add i32 ${read()}, ${fuel}`)} to i1`)}, ${target()}, ${target()}`,
      );
    }
  }
  for (const [name, otherwise] of [
    ["inner", "outer"],
    ["outer", "exit"],
  ]) {
    lines.push(`${name}:`);
    fill(1);
    const number = value("load i32, ptr %cleanup.dest.slot");
    emit(`switch i32 ${number}, label %${otherwise} [ i32 ${name === "inner" ? 0 : 1}, ${target()} ]`);
  }
  lines.push("exit:");
  emit(`ret i32 ${value(`add i32 ${read()}, ${read()}`)}`);
  return `${lines.join("\n")}\n}\n`;
}
