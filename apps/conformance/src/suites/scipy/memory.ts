/** A process of its own: runs an expression on two 10⁶ × 10⁶ matrices with 10⁶ entries, and prints by how many bytes its peak memory grew. */
import { compile } from "@x/sparsify";
import { fromCoo } from "@x/tensor";

const [expression, format] = process.argv.slice(2) as [string, string];
const size = 1_000_000;
const before = process.memoryUsage.rss();
let state = 1;
const next = () => {
  state = (state * 48271) % 0x7fffffff;
  return state % size;
};
const [A, B] = [0, 1].map(() => {
  const coordinates = [0, 1].map(() => new Int32Array(size).map(next));
  return fromCoo({ shape: [size, size], coordinates, values: new Float64Array(size).fill(1) }, { format });
});
compile(expression, { formats: { C: format } }).run({ A: A!, B: B! });
console.log(1024 * process.resourceUsage().maxRSS - before);
