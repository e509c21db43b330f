import { breadthFirstSearch } from "@x/examples/sparse/breadth-first-search";
import { conjugateGradients } from "@x/examples/sparse/conjugate-gradients";
import { graphAttention } from "@x/examples/sparse/graph-attention";
import { pageRank } from "@x/examples/sparse/pagerank";
import type { Tensor } from "@x/tensor";
import type { Operands } from "./operations";

/** The examples, which run natively. peers/scipy_operations.py has SciPy's, by the same names. */
export const algorithms: Readonly<Record<string, (operands: Operands) => Tensor>> = {
  "conjugate-gradients": ({ L, y }) => conjugateGradients(L, y).x,
  pagerank: ({ A }) => pageRank(A),
  "breadth-first-search": ({ A }) => breadthFirstSearch(A, 0),
  "graph-attention": ({ A, X, W, a, b }) => graphAttention({ A, X, W, a, b }),
};
