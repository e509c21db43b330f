/**
 * Random nests and transformations. Each transformation comes with the sort key that an instance has after it,
 * written out from its definition in the manual. `phase` is where groups begin, when the manual leaves that open.
 */

const NAMES = ["i", "j", "k"];
const sign = (loop) => Math.sign(loop.step);
const inOrder = (...values) => values.map((value) => [value, false]);

function randomLoop(random, name, outer, limit) {
  const near = () =>
    outer.length > 0 && random.chance(0.3) ? `${random.pick(outer)} + ${random.between(-1, 1)}` : undefined;
  const [low, high] = [near() ?? `${random.between(0, 2)}`, near() ?? `${limit} + ${random.between(-1, 1)}`];
  const step = random.pick([1, 1, 1, 1, 2, -1, -1, -2]);
  return step > 0 ? { name, from: low, to: high, step } : { name, from: high, to: `${low} - 1`, step };
}

function randomStatement(random, variables) {
  const access = (kind, array) => {
    const subscripts = [0, 1].map((position) => {
      const main = variables.at(position - 2) ?? "0";
      const other = random.pick(variables);
      return `${random.pick([main, main, main, main, main, other, `2 * ${main}`, `${main} + ${other}`, `-${main}`])} + ${random.pick([0, 0, 0, 1, -1, 2, -3])}`;
    });
    return { kind, array, subscripts };
  };
  const reads = Array.from({ length: random.between(0, 2) }, () =>
    access("read", random.pick(["A", "A", "B"])),
  );
  return { accesses: [...reads, access("write", random.pick(["A", "A", "B"]))] };
}

function perfectNest(random, names, limit, statements, outer = []) {
  if (names.length === 0) return Array.from({ length: statements }, () => randomStatement(random, outer));
  const [name, ...inner] = names;
  return [
    {
      ...randomLoop(random, name, outer, limit),
      body: perfectNest(random, inner, limit, statements, [...outer, name]),
    },
  ];
}

function loopsOf(nest) {
  return nest[0].body === undefined ? [] : [nest[0], ...loopsOf(nest[0].body)];
}

/** A sequence of permutations, reversals and skews, then perhaps one transformation of another kind. */
function onPerfectNest(random, limit) {
  const nest = perfectNest(random, NAMES.slice(0, random.pick([1, 2, 2, 2, 3])), limit, random.between(1, 2));
  const loops = loopsOf(nest);
  const { body } = loops.at(-1);
  const steps = [];
  let order = loops.map((loop) => ({
    name: loop.name,
    sign: sign(loop),
    value: (values) => values[loop.name],
    loop,
  }));
  const twoPlaces = () => {
    const inner = random.between(1, order.length - 1);
    return [random.between(0, inner - 1), inner];
  };
  for (let count = random.between(0, 2); count > 0; count--) {
    const kind = random.pick(
      order.length === 1 ? ["reverse"] : ["interchange", "permute", "reverse", "skew"],
    );
    if (kind === "reverse") {
      const at = random.between(0, order.length - 1);
      steps.push(`reverse(${order[at].name})`);
      order = order.with(at, { ...order[at], sign: -order[at].sign });
    } else if (kind === "permute") {
      order = [...order.slice(1), order[0]];
      steps.push(`permute(${order.map(({ name }) => name)})`);
    } else {
      const [a, b] = twoPlaces();
      const [outer, inner, factor] = [order[a], order[b], random.pick([1, 1, 2, -1])];
      steps.push(
        kind === "skew"
          ? `skew(${outer.name}, ${inner.name}, ${factor})`
          : `interchange(${outer.name}, ${inner.name})`,
      );
      const skewed = { ...inner, value: (values) => inner.value(values) + factor * outer.value(values) };
      order = kind === "skew" ? order.with(b, skewed) : order.with(a, inner).with(b, outer);
    }
  }
  const times = ({ values }) => order.map((entry) => entry.sign * entry.value(values));
  const place = ({ statement, access }) => [body.indexOf(statement), statement.accesses.indexOf(access)];
  const trial = (text, keyOf, phases = [[]]) => ({
    nest,
    steps: text === undefined ? steps : [...steps, text],
    keyOf,
    phases,
  });
  const at = random.between(0, order.length - 1);
  const { name, loop } = order[at];
  const size = random.between(2, 3);
  const span = (level) => size * Math.abs(order[level].loop.step);
  const every = (level) => Array.from({ length: span(level) }, (_, phase) => phase);
  const start = (level, values) =>
    order[level].sign *
    new Function(...Object.keys(values), `return ${order[level].loop.from}`)(...Object.values(values));
  const kinds = ["parallel", "vectorize", "schedule", ...(body.length > 1 ? ["distribute"] : [])];
  const isUntouched = steps.length === 0;
  const isSkewed = steps.length === 1 && steps[0].startsWith("skew") && order.length === 2;
  const canTile = order.length > 1 && (isUntouched || isSkewed);
  switch (
    random.pick([
      ...kinds,
      ...(isUntouched ? ["unroll-and-jam"] : ["none", "none", "none"]),
      ...(canTile ? ["tile", "tile"] : []),
    ])
  ) {
    case "parallel":
      return trial(`parallel(${name})`, (one) => [
        ...times(one).map((time, level) => [time, level === at]),
        ...inOrder(...place(one)),
      ]);
    case "vectorize":
      return trial(
        `vectorize(${name}, ${size})`,
        (one, [phase]) =>
          inOrder(
            ...times(one).with(at, Math.floor((times(one)[at] + phase) / span(at))),
            ...place(one),
            times(one)[at],
          ),
        every(at).map((phase) => [phase]),
      );
    case "unroll-and-jam":
      return trial(`unroll-and-jam(${name}, ${size})`, (one) => {
        const number = (times(one)[at] - start(at, one.values)) / Math.abs(loop.step);
        return inOrder(...times(one).with(at, Math.floor(number / size)), number, ...place(one));
      });
    case "distribute":
      return trial(`distribute(${order.at(-1).name})`, (one) =>
        inOrder(...times(one).slice(0, -1), place(one)[0], times(one).at(-1), place(one)[1]),
      );
    case "tile": {
      const isOpen = isSkewed || order[1].loop.from.includes("i");
      const tileOf = (one, level, phase) =>
        Math.floor((times(one)[level] + (phase ?? -start(level, one.values))) / span(level));
      return trial(
        `tile(i, j, ${size})`,
        (one, [phase]) => inOrder(tileOf(one, 0), tileOf(one, 1, phase), ...times(one), ...place(one)),
        isOpen ? every(1).map((phase) => [phase]) : [[]],
      );
    }
    case "schedule": {
      const rows = loops.map(() => loops.map(() => random.pick([0, 0, 1, 1, -1])));
      const texts = rows.map((row) =>
        row.map((factor, level) => `${factor} * ${loops[level].name}`).join(" + "),
      );
      const names = loops.map((each) => each.name);
      const text = `{ ${body.map((_, index) => `S${index}[${names}] -> [${texts}, ${index}]`).join("; ")} }`;
      const keyOf = (one) => [
        ...inOrder(
          ...rows.map((row) =>
            row.reduce((sum, factor, level) => sum + factor * one.values[names[level]], 0),
          ),
          place(one)[0],
        ),
        ...names.map((each) => [one.values[each], true]),
        ...inOrder(place(one)[1]),
      ];
      return { nest, steps: [`schedule(${text})`], keyOf, phases: [[]] };
    }
    default:
      return trial(undefined, (one) => inOrder(...times(one), ...place(one)));
  }
}

/** Two loops in a third are fused, perhaps after a shift. Or the third is distributed, or unrolled and jammed. */
function onSiblings(random, limit) {
  const outer = randomLoop(random, "i", [], limit);
  const [first] = perfectNest(random, ["j"], limit, 1, ["i"]);
  let [second] = perfectNest(random, ["k"], limit, 1, ["i"]);
  while (sign(second) !== sign(first)) [second] = perfectNest(random, ["k"], limit, 1, ["i"]);
  const nest = [{ ...outer, body: [first, second] }];
  const parts = ({ values, statement, access }) => {
    const part = first.body.includes(statement) ? 0 : 1;
    return {
      i: sign(outer) * values.i,
      part,
      inner: part === 0 ? values.j : values.k,
      within: statement.accesses.indexOf(access),
    };
  };
  const shift = random.pick([0, 0, 1, -2]);
  const start = (values) => sign(outer) * new Function("n", `return ${outer.from}`)(values.n);
  const [steps, key] = random.pick([
    [
      [...(shift === 0 ? [] : [`shift(k, ${shift})`]), "fuse(j, k)"],
      ({ i, part, inner }) => [i, sign(first) * (inner + part * shift), part],
    ],
    [["distribute(i)"], ({ i, part, inner }) => [part, i, sign(first) * inner]],
    [
      ["unroll-and-jam(i, 2)"],
      ({ i, part, inner }, values) => [
        Math.floor((i - start(values)) / (2 * Math.abs(outer.step))),
        part,
        sign(first) * inner,
        i,
      ],
    ],
  ]);
  return {
    nest,
    steps,
    phases: [[]],
    keyOf: (one) => inOrder(...key(parts(one), one.values), parts(one).within),
  };
}

export function randomTrial(random) {
  const isParametric = random.chance(0.5);
  const limit = isParametric ? "n" : `${random.between(3, 6)}`;
  return { ...(random.chance(0.25) ? onSiblings : onPerfectNest)(random, limit), isParametric };
}

/** The nest as the library takes it. */
export function recordsOf(nest, parent = null) {
  const parts = nest.map((item) => {
    if (item.body === undefined)
      return { loops: [], accesses: item.accesses.map((access) => Object.assign(access, { loop: parent })) };
    const inner = recordsOf(item.body, item.name);
    const { name, from, to, step } = item;
    return { loops: [{ name, from, to, step, parent }, ...inner.loops], accesses: inner.accesses };
  });
  return { loops: parts.flatMap(({ loops }) => loops), accesses: parts.flatMap(({ accesses }) => accesses) };
}
