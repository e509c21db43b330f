import { Random } from "@x/testing";

export const EDGES = [0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 100, 126, 127, -128, -127, -100, -4, -2, -1];
const ORDERS = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const PREDICATES = [...ORDERS, "slt", "ult", "ne", "ne", "ne", "eq"];

/**
 * A function of four `i8` and a pointer, with its variables in memory: loops that test first or last, breaks,
 * branches, casts and random flags. At eight bits, runs are short and meet the edges of their types all the time.
 */
export function randomProgram(seed) {
  const random = new Random(seed);
  const lines = [];
  const cells = [];
  let next = 0;
  const label = () => `b${next++}`;
  const emit = (text) => {
    lines.push(`  %v${next} = ${text}`);
    return `%v${next++}`;
  };
  const start = (name) => lines.push(`${name}:`);
  const jump = (name) => lines.push(`  br label %${name}`);
  const branch = (test, yes, no) => lines.push(`  br i1 ${test}, label %${yes}, label %${no}`);
  const store = (cell, value, type = "i8") => lines.push(`  store ${type} ${value}, ptr ${cell}`);
  const load = (cell, type = "i8") => emit(`load ${type}, ptr ${cell}`);
  const declare = (value, type = "i8") => {
    cells.push(`  %c${next} = alloca ${type}`);
    store(`%c${next}`, value, type);
    return `%c${next++}`;
  };
  const flags = () => random.pick(["", "", "", " nsw", " nsw", " nuw", " nuw nsw"]);
  const constant = () => random.pick(EDGES);
  const parameter = () => random.pick(["%a", "%b", "%c", "%d"]);
  const leaf = (scope) =>
    random.chance(0.3) ? constant() : random.chance(0.5) ? parameter() : load(random.pick(scope));
  const widen = (value) => emit(`${random.pick(["sext", "zext"])} i8 ${value} to i16`);

  function value(scope, depth = random.pick([0, 0, 1, 1, 2])) {
    if (depth === 0) return leaf(scope);
    const [x, y] = [value(scope, depth - 1), value(scope, depth - 1)];
    return random.pick([
      () => emit(`add${flags()} i8 ${x}, ${y}`),
      () => emit(`add${flags()} i8 ${x}, ${constant()}`),
      () => emit(`${random.pick(["sub", "mul"])}${flags()} i8 ${x}, ${y}`),
      () =>
        emit(`${random.pick(["udiv", "urem", "sdiv", "srem"])} i8 ${x}, ${random.pick([2, 3, 4, 8, -3, y])}`),
      () =>
        emit(`${random.pick([`shl${flags()}`, "lshr", "ashr"])} i8 ${x}, ${random.pick([0, 1, 2, 3, 7, y])}`),
      () =>
        emit(`${random.pick(["and", "or", "xor"])} i8 ${x}, ${random.pick([1, 3, 12, 15, -1, -2, -128, y])}`),
      () => emit(`ashr i8 ${emit(`shl i8 ${x}, ${random.between(2, 4)}`)}, ${random.between(1, 3)}`),
      () => emit(`call i8 @llvm.${random.pick(["smax", "smin", "umax", "umin"])}.i8(i8 ${x}, i8 ${y})`),
      () => emit(`call i8 @llvm.abs.i8(i8 ${x}, i1 ${random.chance(0.5)})`),
      () =>
        emit(
          `trunc i16 ${emit(`${random.pick(["add", "mul"])}${flags()} i16 ${widen(x)}, ${widen(y)}`)} to i8`,
        ),
      () => {
        const test = emit(`icmp ${random.pick(PREDICATES)} i8 ${x}, ${y}`);
        const arms = random.chance(0.5) ? [x, y] : [y, x];
        if (random.chance(0.3)) arms[random.between(0, 1)] = constant();
        return emit(`select i1 ${test}, i8 ${arms[0]}, i8 ${arms[1]}`);
      },
    ])();
  }

  function compare(x, y) {
    const [left, right] = random.chance(0.8) ? [x, y] : [y, x];
    const predicate = random.pick(PREDICATES);
    if (random.chance(0.8)) return emit(`icmp ${predicate} i8 ${left}, ${right}`);
    return emit(`icmp ${predicate} i16 ${widen(left)}, ${widen(right)}`);
  }

  function compound(test) {
    const first = test();
    const form = random.between(0, 19);
    if (form > 4) return first;
    if (form < 2) return emit(`${form ? "and" : "or"} i1 ${first}, ${test()}`);
    if (form < 4)
      return emit(`select i1 ${first}, ${form === 2 ? `i1 ${test()}, i1 false` : `i1 true, i1 ${test()}`}`);
    const [cell, second, merge] = [declare("false", "i1"), label(), label()];
    branch(first, second, merge);
    start(second);
    store(cell, test(), "i1");
    jump(merge);
    start(merge);
    return load(cell, "i1");
  }

  /** A loop's own variable: how to test it and how to advance it. */
  function integerInduction(scope) {
    const cell = declare(value(scope));
    const stride = random.chance(0.2) ? parameter() : random.pick([1, 1, 1, 1, -1, -1, 2, 3, 4, -2, -3]);
    const bound = value(scope);
    const op = random.chance(0.05)
      ? random.pick(["lshr", "ashr", "shl", "mul"])
      : `${random.pick(["add", "add", "sub"])}${flags()}`;
    const side = () =>
      random.chance(0.85) ? load(cell) : emit(`add${flags()} i8 ${load(cell)}, ${leaf(scope)}`);
    return {
      scope: [...scope, cell],
      test: () => compare(side(), random.chance(0.8) ? bound : value(scope)),
      advance: () => store(cell, emit(`${op} i8 ${load(cell)}, ${stride}`)),
    };
  }

  function pointerInduction(scope) {
    const element = random.pick(["i8", "i32", "[3 x i8]"]);
    const at = (base, index) =>
      emit(
        `getelementptr${random.pick(["", " inbounds", " inbounds"])} ${element}, ptr ${base}, i8 ${index}`,
      );
    const cell = declare(at("%p", value(scope)), "ptr");
    const end = at("%p", value(scope));
    const stride = random.pick([1, 1, -1, 2]);
    return {
      scope,
      test: () => emit(`icmp ${random.pick(["ult", "ule", "ugt", "ne"])} ptr ${load(cell, "ptr")}, ${end}`),
      advance: () => store(cell, at(load(cell, "ptr"), stride), "ptr"),
    };
  }

  function loop(outer, depth) {
    const { scope, test, advance } = (random.chance(0.1) ? pointerInduction : integerInduction)(outer);
    const [head, body, exit] = [label(), label(), label()];
    const form = random.pick(["while", "do", "rotated"]);
    if (form === "rotated") branch(test(), head, exit);
    else jump(head);
    start(head);
    if (form === "while") branch(compound(test), body, exit);
    else jump(body);
    start(body);
    for (let count = random.between(0, 2); count > 0; count--) {
      if (random.chance(0.25)) {
        const [leave, stay] = [label(), label()];
        branch(random.chance(0.6) ? test() : compare(value(scope), value(scope)), stay, leave);
        start(leave);
        const continues = form === "while" && random.chance(0.4);
        if (continues) advance();
        jump(continues ? head : exit);
        start(stay);
      } else statement(scope, depth + 1);
    }
    advance();
    if (form === "while") jump(head);
    else branch(compound(test), head, exit);
    start(exit);
    for (const cell of scope.slice(-2)) widen(load(cell));
  }

  function statement(scope, depth) {
    const choice = random.fraction();
    const target = random.pick(scope.slice(0, 2));
    if (choice < 0.3 && depth < 2) loop(scope, depth);
    else if (choice < 0.45 && depth < 3) {
      const [yes, no, merge] = [label(), label(), label()];
      branch(
        compound(() => compare(value(scope), value(scope))),
        yes,
        no,
      );
      for (const side of [yes, no]) {
        start(side);
        if (random.chance(0.7)) statement(scope, depth + 1);
        jump(merge);
      }
      start(merge);
    } else if (choice < 0.48) lines.push(`  call void @llvm.assume(i1 ${compare(parameter(), leaf(scope))})`);
    else if (choice < 0.8)
      store(target, emit(`add${flags()} i8 ${load(target)}, ${random.chance(0.5) ? 1 : value(scope)}`));
    else store(target, value(scope));
    widen(value(scope));
  }

  const scope = [declare(constant()), declare(parameter())];
  const guarded = label();
  if (random.chance(0.4)) branch(compare(parameter(), leaf(scope)), guarded, "done");
  else jump(guarded);
  start(guarded);
  loop(scope, 0);
  statement(scope, 0);
  jump("done");
  return [
    `define void @f(i8 %a, i8 %b, i8 %c, i8 %d, ptr %p) ${random.chance(0.4) ? "mustprogress " : ""}{`,
    "entry:",
    ...cells,
    ...lines,
    "done:\n  ret void\n}",
    ...["smax", "smin", "umax", "umin"].map((name) => `declare i8 @llvm.${name}.i8(i8, i8)`),
    "declare i8 @llvm.abs.i8(i8, i1)\ndeclare void @llvm.assume(i1)\n",
  ].join("\n");
}
