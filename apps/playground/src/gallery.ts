import { type LoopsState, loopsState, type SparseState, type State, sparseState } from "./state";
import type { Code } from "./workers/clang";
import type { Advice, Rewritten } from "./workers/rewriting";

/**
 * A starting point that teaches one thing. Its first state is the one that opens, and the others are the edits that
 * its lesson suggests. The lesson is true of those, and is shown over nothing else.
 */
export type Example = { readonly title: string; readonly lesson: string } & (
  | { readonly view: "loops"; readonly states: readonly [LoopsState, ...LoopsState[]] }
  | { readonly view: "sparse"; readonly states: readonly [SparseState, ...SparseState[]] }
);

const sources = import.meta.glob<string>("../examples/*", { query: "?raw", import: "default", eager: true });
const built = {
  ...import.meta.glob<Built>(["../examples/*.c", "!**/columns.c"], { query: "?built", import: "default" }),
  ...import.meta.glob<Built>("../examples/columns.c", { query: "?built&optimize", import: "default" }),
};

/** What is made of an example in C when the site is built. */
export interface Built {
  readonly code: Code;
  readonly advice: Advice;
  /** For the example that opens with the Optimize panel. */
  readonly rewritten: Rewritten | null;
}

/** Undefined unless the source is an example's. If that cannot be fetched, clang does the work instead. */
export async function prebuilt(source: string): Promise<Built | undefined> {
  const [, load] = Object.entries(built).find(([path]) => sources[path] === source) ?? [];
  return load?.().catch(() => undefined);
}

/** @param rest Its `edits` each replace a text in the source. */
function loops(
  file: string,
  title: string,
  lesson: string,
  { edits = [], ...rest }: Partial<LoopsState> & { edits?: [from: string, to: string][] } = {},
): Example {
  const language = file.endsWith(".ll") ? "llvm" : "c";
  const first = loopsState({ language, source: sources[`../examples/${file}`]!, ...rest });
  const edited = edits.map(([from, to]) => ({ ...first, source: first.source.replace(from, to) }));
  return { view: "loops", title, lesson, states: [first, ...edited] };
}

function sparse(
  expression: string,
  formats: Record<string, string>,
  title: string,
  lesson: string,
  ...edits: Partial<SparseState>[]
): Example {
  const first = sparseState({ expression, formats });
  const edited = edits.map((edit) => ({ ...first, ...edit, formats: { ...formats, ...edit.formats } }));
  return { view: "sparse", title, lesson, states: [first, ...edited] };
}

export const EXAMPLES: readonly Example[] = [
  loops(
    "stencil.c",
    "An illegal interchange",
    "Each row reads the one above, a step to the right. So i carries a dependence and j carries none. Try Interchange: every arrow would point back in time.",
  ),
  loops(
    "shift.c",
    "A dependence distance",
    "Each iteration reads what was written two iterations before. Change i - 2 to i + 2 and the flow dependence becomes an anti dependence. Change it to i and the loop is parallel.",
    {
      edits: [
        ["i - 2", "i + 2"],
        ["i - 2", "i"],
      ],
    },
  ),
  loops(
    "odd-even.c",
    "Odd never meets even",
    "The loop writes even elements and reads odd ones. The working shows an equation with no integer solution. Change + 1 to + 2 and it has some.",
    { edits: [["+ 1", "+ 2"]] },
  ),
  loops(
    "overlap.c",
    "Pointers that may overlap",
    "Nothing says that dst and src are separate, so the loop needs a run-time check. Declare either pointer restrict and the check goes away.",
    {
      edits: [
        ["*dst", "*restrict dst"],
        ["*src", "*restrict src"],
      ],
    },
  ),
  loops(
    "rows.c",
    "Rows in a flat array",
    "The subscript is recovered as image[y][x], which is only true while a row fits in its stride. Slide stride up to w and the arrows vanish.",
    { values: { stride: "4" } },
  ),
  loops(
    "dot.c",
    "A reduction",
    "sum passes from each iteration to the next, but nothing else looks at it on the way. Threads can keep partial sums, if a change in rounding is acceptable.",
  ),
  loops(
    "wavefront.c",
    "Skewing finds a wavefront",
    "Both loops carry a dependence. After a skew and an interchange, the inner loop runs along a diagonal, whose points don’t depend on each other. On the new axes, no arrow stays in its row.",
    { transformations: ["skew(relax#1,relax#2,1)", "interchange(relax#1,relax#2)"] },
  ),
  loops(
    "matmul.c",
    "Tiling a matrix product",
    "Only k carries a dependence, and tiles keep its order. Choose other axes to see the nest from each side.",
    { loop: "matmul#3", axes: [1, 2], transformations: ["tile(matmul#2,matmul#3,3)"] },
  ),
  loops(
    "columns.c",
    "A faster order",
    "The inner loop walks down a column, so it uses one element of each cache line. The rewritten source takes many columns at a time and walks along their rows. The numbers in the picture give its order, and each sum still adds its terms in the old one.",
    { optimize: "all" },
  ),
  loops(
    "scatter.c",
    "When data decides",
    "Whether two iterations write one element depends on what index holds. The picture can’t know, but the witness gives contents for which they do. If you know that no index repeats, press Grant: a comment then states that fact, and the loop may run in parallel.",
    { edits: [["  for", "// loopscope: assume unique(index)\n  for"]] },
  ),
  loops(
    "csr.c",
    "A fact about a sparse matrix",
    "Each row of a CSR matrix owns a slice of value, but only if start never falls. This function doesn’t show that, so the outer loop asks for the fact increasing(start). Press Grant to state it.",
    { edits: [["  for", "// loopscope: assume increasing(start)\n  for"]] },
  ),
  loops(
    "race.c",
    "A race",
    "The pragma shares the iterations among threads, but each one reads what the one before it writes. The result depends on which thread is first, and no clause can mend that.",
  ),
  loops(
    "shared-sum.c",
    "A missing clause",
    "Every thread adds to the one variable hits, so some additions get lost. Press Fix: with a reduction, each thread has a count of its own, and they are added at the end.",
    { edits: [["parallel for", "parallel for reduction(+:hits)"]] },
  ),
  loops(
    "mirror.ll",
    "Crossing subscripts, in LLVM IR",
    "One subscript rises while the other falls, so every dependence crosses the middle. Split the loop there and each half is parallel.",
    { values: { n: "9" } },
  ),
  sparse(
    "C(i,j) = A(i,j) + B(i,j)",
    { A: "csr", B: "csr", C: "csr" },
    "A sum is a union",
    "Either operand can supply an entry, so the lattice of j has three points: both, only A and only B. Change + to * and one is left.",
    { expression: "C(i,j) = A(i,j) * B(i,j)" },
  ),
  sparse(
    "y(i) = A(i,j) * x(j)",
    { A: "csr", x: "dense", y: "dense" },
    "A matrix times a vector",
    "The loop over j visits the entries of A and looks x up. Drop a matrix of your own on A, or store it by columns and watch the loops swap.",
    { formats: { A: "csc" } },
  ),
  sparse(
    "a(i) = b(i) * c(i) + d(i)",
    { a: "dense", b: "s", c: "s", d: "dense" },
    "A dense operand shrinks the lattice",
    "d has every coordinate, so the cases without it never occur and optimisation removes them. Make d compressed and they come back.",
    { formats: { d: "s" } },
  ),
  sparse(
    "C(i,j) = A(i,k) * B(k,j)",
    { A: "csr", B: "csr", C: "csr" },
    "A product needs a workspace",
    "The entries of a row of C turn up out of order. The kernel gathers them in a dense workspace, then appends them sorted.",
  ),
];

/** What to show when the language changes: an example gives way to one in the new language, and other text stays. */
export function inLanguage(current: LoopsState, language: LoopsState["language"]): LoopsState {
  const examples = EXAMPLES.flatMap((example) => (example.view === "loops" ? [example.states[0]] : []));
  const isReplaced = examples.some((each) => each.source === current.source && each.language !== language);
  return isReplaced ? examples.find((each) => each.language === language)! : { ...current, language };
}

function firstOf<V extends Example["view"]>(view: V): Extract<Example, { view: V }> {
  return EXAMPLES.find((example): example is Extract<Example, { view: V }> => example.view === view)!;
}

export const FIRST_STATE: State = {
  view: "loops",
  loops: firstOf("loops").states[0],
  sparse: firstOf("sparse").states[0],
};

function isSameText(a: string, b: string): boolean {
  return a.replace(/\s/g, "") === b.replace(/\s/g, "");
}

/** The example whose lesson is true of what the current view shows. */
export function exampleOf({ view, loops, sparse }: State): Example | undefined {
  const showsLoops = ({ source, language, optimize }: LoopsState): boolean =>
    language === loops.language &&
    (optimize === null || optimize === loops.optimize) &&
    isSameText(source, loops.source);
  const showsSparse = ({ expression, formats, semiring }: SparseState): boolean =>
    isSameText(expression, sparse.expression) &&
    semiring === sparse.semiring &&
    Object.entries(formats).every(([name, format]) => sparse.formats[name] === format);
  return EXAMPLES.find(
    (example) =>
      example.view === view &&
      (example.view === "loops" ? example.states.some(showsLoops) : example.states.some(showsSparse)),
  );
}
