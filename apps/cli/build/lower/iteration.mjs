// Arrays are read by index. Only optimised code sees through an iterator, and it is slower to compile for it.
import { enclosing } from "./rewrite.mjs";

const isSpread = (node) => node?.type === "SpreadElement";
const isTuple = ({ type, elements }) =>
  type === "ArrayPattern" && elements.every((element) => element?.type !== "RestElement");

/** `pattern = value`. */
function bind(pattern, value, print) {
  if (!isTuple(pattern)) return `${print(pattern)} = ${value}`;
  const { elements } = pattern;
  const byIndex = elements.flatMap((element, k) => (element ? `${k}: ${print(element)}` : []));
  return `{ ${byIndex} } = $leading(${value}, ${elements.length})`;
}

export const iterationRules = {
  ForOfStatement({ left, right, body, start, await: isAsync }, print) {
    if (isAsync || left.type !== "VariableDeclaration") return undefined;
    const [items, iterator, index, step] = ["items", "iterator", "index", "step"].map((n) => `$${n}${start}`);
    const { id } = left.declarations[0];
    return `for (
      var ${items} = ${print(right)}, ${iterator} = $iteratorOf(${items}), ${index} = 0, ${step};
      ${iterator} === void 0 ? ${index} < ${items}.length : !(${step} = ${iterator}.next()).done;
      ++${index}
    ) {
      ${left.kind} ${bind(id, `${iterator} === void 0 ? ${items}[${index}] : ${step}.value`, print)};
      ${print(body)}
    }`;
  },

  /** A lowered loop that is left early doesn't close its iterator. */
  TryStatement(node) {
    if (node.finalizer && enclosing(node, ({ type }) => /Function/.test(type))?.generator)
      throw new Error("a generator with a finally block cannot be lowered");
  },

  VariableDeclarator: ({ id, init }, print) =>
    init && isTuple(id) ? bind(id, print(init), print) : undefined,

  ArrowFunctionExpression({ params, body, expression, async }, print) {
    if (async || !params.some(isTuple) || !params.every((each) => isTuple(each) || each.name))
      return undefined;
    const names = params.map(({ name }, k) => name ?? `$tuple${k}`);
    const bindings = params.flatMap((each, k) => (isTuple(each) ? bind(each, names[k], print) : []));
    return `(${names}) => { let ${bindings}; ${expression ? `return (${print(body)})` : print(body)} }`;
  },

  /** V8 is quick only with a spread that comes first. */
  ArrayExpression({ elements }, print) {
    const first = elements.findIndex((element, k) => k > 0 && isSpread(element));
    if (first < 0 || elements.includes(null)) return undefined;
    const add = (list, element) =>
      isSpread(element)
        ? `$appendAll(${list}, ${print(element.argument)})`
        : `$append(${list}, ${print(element)})`;
    return elements.slice(first).reduce(add, `[${elements.slice(0, first).map(print)}]`);
  },

  /** V8 is slow to add to a spread copy, and gives each a shape of its own. */
  ObjectExpression({ properties }, print) {
    const isPlain = (each) => isSpread(each) || (each.kind === "init" && each.key.name !== "__proto__");
    if (properties.length < 2 || !properties.some(isSpread) || !properties.every(isPlain)) return undefined;
    const runs = [[]];
    for (const each of properties) {
      if (isSpread(each)) runs.push(print(each.argument));
      else if (Array.isArray(runs.at(-1))) runs.at(-1).push(print(each));
      else runs.push([print(each)]);
    }
    return runs
      .map((run) => (Array.isArray(run) ? `{ ${run} }` : run))
      .reduce((a, b) => `$merge(${a}, ${b})`);
  },

  CallExpression(node, print) {
    const { callee, arguments: args } = node;
    if (callee.computed || callee.property?.name !== "flatMap" || args.length !== 1) return undefined;
    if (enclosing(node, ({ type }) => type === "ChainExpression")) return undefined;
    return `$flatMap(${print(callee.object)}, ${print(args[0])})`;
  },
};
