/** Runs a nest by brute force, and looks for a pair of instances that a new order reverses. */

const evaluate = (text, values) =>
  new Function(...Object.keys(values), `return ${text}`)(...Object.values(values));

/** Every instance of an access, in the original order, with the values of the loops around it. */
export function instancesOf(nest, parameters) {
  const instances = [];
  const run = (items, values) => {
    for (const item of items) {
      if (item.body === undefined) {
        for (const access of item.accesses) {
          const cell = `${access.array}[${access.subscripts.map((subscript) => evaluate(subscript, values) + 0)}]`;
          instances.push({ statement: item, access, values, cell, index: instances.length });
        }
        continue;
      }
      const to = evaluate(item.to, values);
      for (
        let value = evaluate(item.from, values);
        item.step > 0 ? value < to : value > to;
        value += item.step
      )
        run(item.body, { ...values, [item.name]: value });
    }
  };
  run(nest, parameters);
  return instances;
}

/** The first pair that conflicts, and that the keys don't keep in order. A key is a list of `[value, isParallel]`. */
export function findReversal(instances, keyOf) {
  const byCell = new Map();
  for (const instance of instances) {
    const key = keyOf(instance);
    const earlier = byCell.get(instance.cell) ?? [];
    for (const other of earlier) {
      if (other.instance.access.kind === "read" && instance.access.kind === "read") continue;
      if (!precedes(other.key, key)) return [other.instance, instance];
    }
    earlier.push({ instance, key });
    byCell.set(instance.cell, earlier);
  }
  return undefined;
}

export function precedes(a, b) {
  const level = a.findIndex(([value], index) => value !== b[index][0]);
  return level >= 0 && !a[level][1] && a[level][0] < b[level][0];
}
