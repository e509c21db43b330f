import { CallGraph } from "./call-graph";
import { Captures } from "./captures";
import { RunConstants } from "./constants";
import { Effects } from "./effects";
import { Heap } from "./heap";
import { IntegerSources } from "./integer-sources";
import type { Linker } from "./linker";
import { Order } from "./order";
import { Ranges } from "./ranges";
import { Reach } from "./reach";
import { Tables } from "./tables";
import { Writes } from "./writes";

/** Everything that is worked out over all files. */
export interface Analyses {
  readonly heap: Heap;
  readonly graph: CallGraph;
  readonly captures: Captures;
  readonly effects: Effects;
  readonly reach: Reach;
  readonly order: Order;
  readonly ranges: Ranges;
  readonly tables: Tables;
}

export function analyse(linker: Linker): Analyses {
  const heap = new Heap(linker);
  const graph = new CallGraph(heap);
  const captures = new Captures(graph);
  const effects = new Effects(graph, captures);
  const order = new Order(heap);
  const writes = new Writes(heap);
  const sources = new IntegerSources(heap, writes, order);
  const ranges = new Ranges(sources);
  const tables = new Tables(writes, order, ranges, new RunConstants(sources, ranges, order), captures);
  return { heap, graph, captures, effects, reach: new Reach(heap, effects), order, ranges, tables };
}
