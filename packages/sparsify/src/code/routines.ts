/** The subroutines that kernels share, written once for all back ends. */
import { Block } from "./block";
import { add, and, array, gt, index, le, load, lt, max, min, shl, shr, sub, variable } from "./expressions";
import type { Routine } from "./ir";

/** Gallops, then bisects, so it takes time logarithmic in the distance that it moves. */
export function seekRoutine(element: "coordinate" | "position"): Routine {
  const coordinates = array(`${element}s`, element);
  const [low, high] = [variable("low", "index", true), variable("high", "index", true)];
  const target = variable("target", "index");
  const block = new Block();
  const step = block.mutable("step", index(1));
  const last = sub(add(low, step), 1);
  block.while(and(lt(last, high), lt(load(coordinates, last), target)), (body) => {
    body.increase(low, step);
    body.increase(step, step);
  });
  block.assign(high, min(high, last));
  block.while(lt(low, high), (body) => {
    const middle = body.let("middle", shr(add(low, high), 1));
    body.if(
      lt(load(coordinates, middle), target),
      (right) => right.assign(low, add(middle, 1)),
      (left) => left.assign(high, middle),
    );
  });
  return {
    name: element === "coordinate" ? "seek" : "seek_fibre",
    summary: `The first place from low up to high whose ${element} is at least target, or high.`,
    parameters: [coordinates, low, high, target],
    body: block.statements,
    result: low,
  };
}

/** A sort of `count` entries has fewer than `2 · max(count, fewestBuckets)` buckets. */
export const fewestBuckets = 256;

/** A stable radix sort with about as many buckets as entries, so it rarely takes more than one pass. */
export function sortRoutine(): Routine {
  const [order, spare] = [array("order", "position"), array("spare", "position")];
  const [buckets, keys] = [array("buckets", "position"), array("keys", "coordinate")];
  const [count, size] = [variable("count", "index"), variable("size", "index")];
  const keyAt = (at: Parameters<typeof load>[1]) => load(keys, load(order, at));
  const block = new Block();
  const sorted = block.mutable("sorted", index(1));
  block.while(and(lt(sorted, count), le(keyAt(sub(sorted, 1)), keyAt(sorted))), (body) =>
    body.increase(sorted),
  );
  block.if(lt(sorted, count), (unsorted) => {
    const bits = unsorted.mutable("bits", index(1));
    const width = shl(index(1), bits);
    unsorted.while(lt(width, min(size, max(count, fewestBuckets))), (body) => body.increase(bits));
    const mask = unsorted.let("mask", sub(width, 1));
    const shift = unsorted.mutable("shift", index(0));
    unsorted.while(and(lt(shift, 31), gt(shr(sub(size, 1), shift), 0)), (pass) => {
      pass.fill(buckets, width);
      pass.for("p", 0, count, (body, at) => {
        const digit = body.let("digit", and(shr(load(keys, load(order, at)), shift), mask));
        body.store(buckets, digit, add(load(buckets, digit), 1));
        body.store(spare, at, load(order, at));
      });
      const start = pass.mutable("start", index(0));
      pass.for("digit", 0, width, (body, digit) => {
        const length = body.let("length", load(buckets, digit));
        body.store(buckets, digit, start);
        body.increase(start, length);
      });
      pass.for("p", 0, count, (body, at) => {
        const entry = body.let("entry", load(spare, at));
        const digit = body.let("digit", and(shr(load(keys, entry), shift), mask));
        const place = body.let("place", load(buckets, digit));
        body.store(order, place, entry);
        body.store(buckets, digit, add(place, 1));
      });
      pass.increase(shift, bits);
    });
  });
  return {
    name: "sort_by",
    summary: "Sorts the entries in order by their keys, which are below size, and keeps ties as they were.",
    parameters: [order, spare, buckets, keys, count, size],
    body: block.statements,
  };
}
