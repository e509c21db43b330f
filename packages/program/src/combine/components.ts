/**
 * The strongly connected components of a graph, each after those that it leads to (Tarjan, "Depth-First Search and
 * Linear Graph Algorithms"). It keeps its own stack, since call chains can be longer than JavaScript's.
 */
export function components<Vertex>(
  vertices: Iterable<Vertex>,
  successorsOf: (vertex: Vertex) => Iterable<Vertex>,
): Vertex[][] {
  const found: Vertex[][] = [];
  /** A vertex's place in `open`, or infinity once its component is found. */
  const places = new Map<Vertex, number>();
  const open: Vertex[] = [];
  const path: { place: number; lowest: number; successors: Iterator<Vertex> }[] = [];
  const enter = (vertex: Vertex): void => {
    const place = open.push(vertex) - 1;
    places.set(vertex, place);
    path.push({ place, lowest: place, successors: successorsOf(vertex)[Symbol.iterator]() });
  };
  for (const root of vertices) {
    if (!places.has(root)) enter(root);
    for (let top = path.at(-1); top !== undefined; top = path.at(-1)) {
      const next = top.successors.next();
      if (!next.done) {
        if (places.has(next.value)) top.lowest = Math.min(top.lowest, places.get(next.value)!);
        else enter(next.value);
        continue;
      }
      path.pop();
      if (top.lowest < top.place) path.at(-1)!.lowest = Math.min(path.at(-1)!.lowest, top.lowest);
      else {
        found.push(open.splice(top.place));
        for (const vertex of found.at(-1)!) places.set(vertex, Number.POSITIVE_INFINITY);
      }
    }
  }
  return found;
}
