import { Random } from "../random";

/** An outline for `scopOf`: imperfect, triangular and descending loops, some with strides or a union as a guard. */
export function randomOutline(seed: number): string {
  const random = new Random(seed);
  const offset = (): string => random.pick(["", "", "", "+1", "-1", "+2"]);
  const element = (iterators: readonly string[]): string => {
    const subscript = (): string => {
      if (iterators.length === 0) return "0";
      const [a, b] = [random.pick(iterators), random.pick(iterators)];
      return random.pick([a, a, a, a, a, a, `${a}+${b}`, `n-${a}`, `2${a}`]) + offset();
    };
    const array = random.pick(["a", "b", "c"]);
    return random.chance(0.6) ? `${array}[${subscript()},${subscript()}]` : `${array}[${subscript()}]`;
  };
  let statementsLeft = random.between(1, 4);
  const item = (iterators: readonly string[], wantedDepth: number): string[] => {
    const inside = (head: string, lines: string[]): string[] => [head, ...lines.map((line) => `  ${line}`)];
    if (iterators.length >= wantedDepth) {
      statementsLeft--;
      const line = `${element(iterators)} = ${element(iterators)} ${element(iterators)}`;
      if (iterators.length === 0 || random.chance(0.75)) return [line];
      const [a, b] = [random.pick(iterators), random.pick([...iterators, "m"])];
      const guards = [
        `${a} mod 2 = 0`,
        `(${a} + ${b}) mod 3 = 1`,
        `${a} mod 3 < 2`,
        `${a} != ${b} + 1`,
        `${a} = 1`,
      ];
      return inside(`if ${random.pick([...guards, `${a} < 2 or ${b} > 2`, `2${a} <= ${b} + 1`, "m > n"])}`, [
        line,
      ]);
    }
    const iterator = "ijk"[iterators.length]!;
    const lower = random.pick(["0", "0", "1", "-2", ...iterators]);
    const upper = random.pick(["n", "n", "m", "n-1", "3", ...iterators]);
    const body = item([...iterators, iterator], wantedDepth);
    while (statementsLeft > 0 && random.chance(0.4))
      body.push(...item([...iterators, iterator], random.between(iterators.length + 1, 3)));
    return inside(`${random.chance(0.15) ? "down" : "for"} ${iterator} ${lower} ${upper}`, body);
  };
  const lines: string[] = [];
  while (statementsLeft > 0) lines.push(...item([], random.pick([0, 1, 2, 2, 2, 3, 3])));
  return lines.join("\n");
}
