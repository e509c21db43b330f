import type { Tensor } from "@x/tensor";
import { compile } from "./backend";

// `stored` keeps the softmax to the edges of each node, so it neither fills a row nor divides by an empty one.
const layer = compile(
  `
  H(i,k) = X(i,f) * W(f,k)
  own(i) = H(i,k) * a(k)
  other(j) = H(j,k) * b(k)
  E(i,j) = stored(A(i,j), max(own(i) + other(j), 0.2 * (own(i) + other(j))))
  top(i) = max(j, stored(E(i,j)))
  P(i,j) = stored(exp(E(i,j) - top(i)))
  Q(i,j) = stored(P(i,j) / sum(l, P(i,l)))
  Y(i,k) = Q(i,j) * H(j,k)`,
  { formats: { Y: "dense" } },
);

/**
 * One head of a graph attention layer (Veličković et al., 2018). Node i averages `X·W` over the nodes j for which `A(i,j)` is
 * stored, with weights that are the softmax of leakyReLU(a·Hᵢ + b·Hⱼ). A node with no edges gets zeros.
 */
export function graphAttention(inputs: Record<"A" | "X" | "W" | "a" | "b", Tensor>): Tensor {
  return layer.run(inputs);
}
