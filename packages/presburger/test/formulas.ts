import { grid } from "./random";

/** Each dimension and the parameter n lie in −RADIUS … RADIUS. */
export const RADIUS = 3;

const COMPARISONS = {
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">=": (a, b) => a >= b,
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

function linear(random, names) {
  const terms = names
    .map((name) => [name, random(0, 2) === 0 ? 0 : [1, -1, 1, -1, 2, -2, 3][random(0, 6)]])
    .filter(([, c]) => c !== 0);
  const constant = random(-3, 3);
  return {
    text: [constant, ...terms.map(([name, c]) => `${c < 0 ? "-" : "+"} ${Math.abs(c)}${name}`)].join(" "),
    value: (at) => terms.reduce((sum, [name, c]) => sum + c * at[name], constant),
  };
}

function expression(random, names) {
  const [a, b, d] = [linear(random, names), linear(random, names), random(2, 4)];
  return (
    [
      { text: `floor((${a.text})/${d})`, value: (at) => Math.floor(a.value(at) / d) },
      { text: `ceil((${a.text})/${d})`, value: (at) => Math.ceil(a.value(at) / d) },
      { text: `(${a.text}) mod ${d}`, value: (at) => ((a.value(at) % d) + d) % d },
      { text: `min(${a.text}, ${b.text})`, value: (at) => Math.min(a.value(at), b.value(at)) },
      { text: `max(${a.text}, ${b.text})`, value: (at) => Math.max(a.value(at), b.value(at)) },
    ][random(0, 13)] ?? a
  );
}

/** A random condition, as text and as a predicate that shares no code with the solver. */
function formula(random, names, depth) {
  const choice = depth === 0 ? -1 : random(0, 6);
  if (choice < 0 || choice === 6) {
    const [a, b, operator] = [
      expression(random, names),
      linear(random, names.slice(0, 1)),
      Object.keys(COMPARISONS)[random(0, 4)],
    ];
    return {
      text: `${a.text} ${operator} ${b.text}`,
      holds: (at) => COMPARISONS[operator](a.value(at), b.value(at)),
    };
  }
  if (choice === 0) {
    const name = `e${depth}`;
    const body = formula(random, [name, ...names], depth - 1);
    return {
      text: `exists (${name} : -2 <= ${name} <= 2 and (${body.text}))`,
      holds: (at) => [-2, -1, 0, 1, 2].some((value) => body.holds({ ...at, [name]: value })),
    };
  }
  const [a, b] = [formula(random, names, depth - 1), formula(random, names, depth - 1)];
  if (choice === 1) return { text: `not (${a.text})`, holds: (at) => !a.holds(at) };
  if (choice === 2) return { text: `(${a.text}) or (${b.text})`, holds: (at) => a.holds(at) || b.holds(at) };
  return { text: `(${a.text}) and (${b.text})`, holds: (at) => a.holds(at) && b.holds(at) };
}

/** The text of a bounded set or relation with this head, and its elements as [n, ...dimensions]. */
export function randomCollection(random, head) {
  const names = ["n", ...head.match(/\b[a-z]\b/g)];
  const { text, holds } = formula(random, names, 2);
  return {
    text: `[n] -> { ${head} : -${RADIUS} <= ${names.join(", ")} <= ${RADIUS} and (${text}) }`,
    elements: grid(names.length, RADIUS).filter((tuple) =>
      holds(Object.fromEntries(names.map((name, k) => [name, tuple[k]]))),
    ),
  };
}
