// LLVM IR text of any size. The constants differ from loop to loop, so that no answer can be reused.

/** `array[stride * i + offset]`. */
interface Element {
  readonly array: "a" | "b";
  readonly stride: number;
  readonly offset: number;
}

type Assignment = readonly [target: Element, source: Element];

/** `for (i = 0; i < n; i++)` around the assignments. It is entered from the block `before${id}`, and leaves to the next. */
function loop(id: number, assignments: readonly Assignment[]): string {
  const address = (name: string, { array, stride, offset }: Element) => `
  %${name}.scaled = mul nsw i64 %i${id}, ${stride}
  %${name}.index = add nsw i64 %${name}.scaled, ${offset}
  %${name} = getelementptr inbounds double, ptr %${array}, i64 %${name}.index`;
  const body = assignments.map(([target, source], k) => {
    const name = `${id}.${k}`;
    return `${address(`from${name}`, source)}${address(`to${name}`, target)}
  %value${name} = load double, ptr %from${name}
  store double %value${name}, ptr %to${name}`;
  });
  return `before${id}:
  br label %test${id}
test${id}:
  %i${id} = phi i64 [ 0, %before${id} ], [ %next${id}, %body${id} ]
  %more${id} = icmp slt i64 %i${id}, %n
  br i1 %more${id}, label %body${id}, label %before${id + 1}
body${id}:${body.join("")}
  %next${id} = add nsw i64 %i${id}, 1
  br label %test${id}
`;
}

function define(name: string, loops: readonly (readonly Assignment[])[]): string {
  const code = loops.map((assignments, id) => loop(id, assignments)).join("");
  return `define void @${name}(i64 %n, ptr %a, ptr %b) {\n${code}before${loops.length}:\n  ret void\n}\n`;
}

/** In turn a parallel loop, a carried one, and one that needs its pointers apart. */
function variedLoop(seed: number): Assignment[] {
  const stride = seed + 2;
  const sources: Element[] = [
    { array: "a", stride, offset: 1 },
    { array: "a", stride, offset: -stride },
    { array: "b", stride: 1, offset: seed },
  ];
  return [[{ array: "a", stride, offset: 0 }, sources[seed % sources.length]!]];
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

/** Functions of one loop each. */
export function manyFunctions(count: number): string {
  return times(count, (k) => define(`f${k}`, [variedLoop(k)])).join("");
}

/** One function of loops in a row. */
export function manyLoops(count: number): string {
  return define("f", times(count, variedLoop));
}

/** One parallel loop. All its accesses are to one array, so every pair with a write could conflict. */
export function manyAccesses(count: number): string {
  const element = (offset: number): Element => ({ array: "a", stride: count, offset });
  return define("f", [times(count / 2, (k): Assignment => [element(2 * k), element(2 * k + 1)])]);
}
