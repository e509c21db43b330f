import { entryOf, groupsByKey } from "@x/base";
import type { FunctionWork } from "./workload";

/** A function of the program. */
export interface Node {
  readonly work: FunctionWork;
  /** For each region, its callees with their calls in one call of this function. Recursive calls are left out. */
  readonly edges: { readonly callee: Node; readonly frequency: number }[][];
  /** How often it runs in all. */
  calls: number;
  /** The sum over the edges into it. With a profile or damping, that differs from `calls`. */
  incoming: number;
}

/**
 * An estimate multiplies its errors along each path of the call graph, and sums them over exponentially many paths. So
 * beyond this many calls, a function's count grows only as the square root of the sum.
 */
const DAMPING_THRESHOLD = 100_000;

/** The functions of all units, callers before callees, each with how often it runs. */
export function callGraph(units: readonly (readonly FunctionWork[])[], isMeasured: boolean): Node[] {
  const order = withoutRecursion(link(units));
  const instances = groupsByKey(order, ({ work }) => work.definition);
  const called = new Set(order.flatMap(({ edges }) => edges.flat().map(({ callee }) => callee)));
  const calledDefinitions = new Set([...called].map(({ work }) => work.definition));
  for (const node of order) {
    const { measuredCalls, definition } = node.work;
    const copies = instances.get(definition)!.length;
    if (!isMeasured)
      node.calls = called.has(node)
        ? Math.min(node.incoming, Math.sqrt(node.incoming * DAMPING_THRESHOLD))
        : 1;
    else if (measuredCalls === undefined || (copies > 1 && calledDefinitions.has(definition)))
      node.calls = node.incoming;
    else node.calls = measuredCalls / copies;
    for (const { callee, frequency } of node.edges.flat()) callee.incoming += node.calls * frequency;
  }
  return order;
}

/** Resolves each call as a linker would. Of an inline function's copies, the first stands for all. */
function link(units: readonly (readonly FunctionWork[])[]): Node[] {
  const globals = new Map<string, Node>();
  const nodeOf = (work: FunctionWork): Node => ({ work, edges: [], calls: 0, incoming: 0 });
  const scopes = units.map(
    (unit) =>
      new Map(
        unit.map((work) => {
          const shared = work.isLocal ? undefined : entryOf(globals, work.symbol, () => nodeOf(work));
          // Several programs in one run each have their own main.
          return [work.symbol, shared?.work.definition === work.definition ? shared : nodeOf(work)];
        }),
      ),
  );
  const nodes = new Set<Node>();
  for (const scope of scopes) {
    for (const node of scope.values()) {
      if (nodes.has(node)) continue;
      nodes.add(node);
      for (const { calls } of node.work.regions) {
        node.edges.push(
          [...calls].flatMap(([symbol, frequency]) => {
            const callee = scope.get(symbol) ?? globals.get(symbol);
            return callee === undefined ? [] : { callee, frequency };
          }),
        );
      }
    }
  }
  return [...nodes];
}

/** Reverse post-order of a depth-first search from the functions that nothing calls. Removes the edges that go back. */
function withoutRecursion(nodes: readonly Node[]): Node[] {
  const calleesOf = (node: Node) => node.edges.flat().map(({ callee }) => callee);
  const called = new Set(nodes.flatMap(calleesOf));
  const visited = new Set<Node>();
  const finished = new Set<Node>();
  for (const root of [...nodes.filter((node) => !called.has(node)), ...called]) {
    const stack = [{ node: root, isExpanded: false }];
    for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
      const { node } = top;
      if (top.isExpanded) {
        for (const [at, edges] of node.edges.entries())
          node.edges[at] = edges.filter(({ callee }) => finished.has(callee));
        finished.add(node);
      } else if (!visited.has(node)) {
        visited.add(node);
        stack.push({ node, isExpanded: true });
        for (const callee of calleesOf(node)) stack.push({ node: callee, isExpanded: false });
      }
    }
  }
  return [...finished].reverse();
}
