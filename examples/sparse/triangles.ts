import type { Tensor } from "@x/tensor";
import { compile } from "./backend";

const lowerTriangle = compile("L(i,j) = (A(i,j) != 0) * (i > j)", { formats: { L: "csr" } });
// The mask L(i,j) drives the loops, so the product of the other two is never built.
const closedWedges = compile("s = L(i,j) * L(i,k) * L(j,k)");

/** The number of triangles in the undirected graph with a symmetric adjacency matrix. Each is counted once, as i > j > k. */
export function countTriangles(adjacency: Tensor): number {
  return Number(closedWedges.run({ L: lowerTriangle.run({ A: adjacency }) }).values[0]);
}
