/**
 * The strongly connected components of a small graph, in topological order. Where that leaves a choice, they keep
 * the order of the nodes. Components are read off Warshall's transitive closure.
 */
export function components<T>(nodes: readonly T[], hasEdge: (from: T, to: T) => boolean): T[][] {
  const reaches = nodes.map((from, a) => nodes.map((to, b) => a === b || hasEdge(from, to)));
  for (const [via, onward] of reaches.entries())
    for (const row of reaches) if (row[via]) for (let b = 0; b < row.length; b++) row[b] ||= onward[b]!;
  const result: T[][] = [];
  for (let left = [...nodes.keys()]; left.length > 0; ) {
    const first = left.find((b) => left.every((a) => !reaches[a]![b] || reaches[b]![a]))!;
    result.push(left.filter((a) => reaches[a]![first]).map((a) => nodes[a]!));
    left = left.filter((a) => !reaches[a]![first]);
  }
  return result;
}
