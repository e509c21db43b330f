// Which statements each directive applies to. A loop directive needs no `end`, nor does `atomic`.

import { type DoConstruct, isAssignment, namesIn, type Statement, skeletonOf } from "@x/flang";
import { type Words, wordsOf } from "./words";

/** A directive with what it applies to, or a `do concurrent` construct. */
export interface Node {
  readonly start: Statement;
  readonly leaves: readonly string[];
  /** With those of its `end` directive. */
  clauses: string;
  readonly parent: Node | undefined;
  /** The statements in it. Undefined for a standalone directive. */
  body: readonly Statement[] | undefined;
  end: Statement | undefined;
  /** Its `section` directives. */
  readonly sections: Statement[];
  /** The loop that follows a loop directive, or the `do concurrent` itself. */
  readonly loop: DoConstruct | undefined;
  /** The names that the `block` constructs around it declare, each with the statement that does. */
  readonly blockNames: ReadonlyMap<string, Statement>;
  /** What is missing, so that its extent is not known. */
  missing?: string;
}

const ON_LOOP = /^(for|simd|distribute|taskloop|loop)$/;
const ON_BLOCK =
  /^(parallel|teams|target|target data|sections|single|critical|master|masked|task|taskgroup|scope|ordered)$/;
const DECLARATION = /^(integer|real|complex|logical|character|double|type\(|class\()/;

/** The constructs of one program unit, each before those inside it. */
export function findNodes(body: readonly Statement[], loops: ReadonlyMap<Statement, DoConstruct>): Node[] {
  const nodes: Node[] = [];
  /** Those that hold the current statement. One that has its `body` already ends by itself. */
  const open: Node[] = [];
  const blocks: [string, Statement][][] = [];
  /** Those that have just ended by themselves, and may still have an `end` directive. */
  let ended: Node[] = [];
  const upTo = (from: number, last: Statement | undefined) =>
    last && body.slice(from, body.indexOf(last, from) + 1);
  const add = (
    start: Statement,
    { leaves, clauses }: Omit<Words, "isEnd">,
    own: Partial<Node> = {},
  ): Node => {
    const place = { parent: open.at(-1), blockNames: new Map(blocks.flat()) };
    nodes.push({
      start,
      leaves,
      clauses,
      ...place,
      body: undefined,
      end: undefined,
      sections: [],
      loop: undefined,
      ...own,
    });
    return nodes.at(-1)!;
  };
  const close = (statement: Statement, at: number, { leaves, clauses }: Words) => {
    const isIt = (node: Node) => node.leaves.join() === leaves.join();
    const own = ended.find(isIt) ?? open.findLast((node) => node.body === undefined && isIt(node));
    if (own === undefined) {
      add(statement, { leaves, clauses: "" }, { missing: "start" });
      return;
    }
    own.end = statement;
    if (own.leaves[0] !== "critical") own.clauses += clauses;
    if (own.body !== undefined) {
      ended = ended.slice(ended.indexOf(own) + 1);
      return;
    }
    own.body = body.slice(body.indexOf(own.start) + 1, at);
    for (const inner of open.splice(open.indexOf(own)).slice(1))
      inner.missing = `end ${inner.leaves.join(" ")}`;
    ended = [];
  };
  const begin = (statement: Statement, at: number, words: Words) => {
    const leaf = words.leaves.at(-1)!;
    const code = () => body.slice(at + 1, at + 64).filter(({ kind }) => kind === "code");
    if (leaf === "section") open.at(-1)?.sections.push(statement);
    else if (ON_LOOP.test(leaf)) {
      const loop = loops.get(code()[0]!);
      const isCounted = loop?.end !== undefined && (loop.kind === "counted" || loop.kind === "concurrent");
      if (isCounted) open.push(add(statement, words, { loop, body: upTo(at + 1, loop.end) }));
      else add(statement, words, { missing: "do" });
    } else if (leaf === "atomic") {
      const next = body.slice(at + 1, at + 8).find(({ kind }) => kind === "directive");
      const hasEnd = /capture|compare/i.test(words.clauses) && next?.compact.startsWith("endatomic");
      open.push(add(statement, words, { body: hasEnd ? undefined : upTo(at + 1, code()[0]) }));
    } else if (ON_BLOCK.test(leaf) && !(leaf === "ordered" && /depend|doacross/i.test(words.clauses))) {
      open.push(add(statement, words, { body: upTo(at + 1, endOfBlock(body, at + 1)) }));
    } else if (!/^(threadprivate|declare|requires|allocate)$/.test(leaf)) add(statement, words);
  };
  body.forEach((statement, at) => {
    if (statement.kind === "directive") {
      const words = wordsOf(statement);
      if (words.isEnd) close(statement, at, words);
      else begin(statement, at, words);
    } else if (statement.kind === "code") {
      ended = [];
      const loop = loops.get(statement);
      if (loop?.kind === "concurrent" && loop.end !== undefined && open.at(-1)?.loop !== loop)
        open.push(add(statement, { leaves: ["simd"], clauses: "" }, { loop, body: upTo(at, loop.end) }));
      const nesting = blockNesting(statement);
      if (nesting > 0) blocks.push([]);
      else if (nesting < 0) blocks.pop();
      else if (DECLARATION.test(statement.compact) && !isAssignment(statement))
        blocks.at(-1)?.push(...namesIn(statement.text).map((name): [string, Statement] => [name, statement]));
    }
    while (open.at(-1)?.body?.at(-1) === statement) ended.push(open.pop()!);
  });
  for (const node of open) node.missing = `end ${node.leaves.join(" ")}`;
  for (const node of nodes) if (node.missing !== undefined) node.body = undefined;
  return nodes;
}

function blockNesting(statement: Statement): number {
  const skeleton = statement.kind === "code" && !isAssignment(statement) ? skeletonOf(statement.compact) : "";
  return /^([\w$]+:)?block$/.test(skeleton) ? 1 : skeleton.startsWith("endblock") ? -1 : 0;
}

/** A directive before a `block` construct applies to just that, and needs no `end`. */
function endOfBlock(body: readonly Statement[], first: number): Statement | undefined {
  let depth = 0;
  for (const statement of body.slice(
    first,
    body[first] && blockNesting(body[first]) > 0 ? undefined : first,
  )) {
    depth += blockNesting(statement);
    if (depth === 0) return statement;
  }
  return undefined;
}
