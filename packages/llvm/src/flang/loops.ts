// flang counts a `do` loop down, as the standard says (Fortran 2018, 11.1.7.4), and stores its variable in each iteration.
// Here the variable is set before the loop and stepped at its end, so that promotion makes it an induction variable.
import { type LoopExtent, originOf } from "@x/flang";
import {
  type Block,
  calledFunction,
  DO_STEP,
  findLoops,
  type Instruction,
  type InstructionOf,
  type IntType,
  incomingValue,
  intrinsicName,
  isCall,
  type Loop,
  type LoopMetadata,
  type Phi,
  phisOf,
  type SourcePosition,
  type Store,
  terminator,
  type Value,
} from "@x/ir";
import { amend, type Editor } from "./editor";
import { isSameLocation, locationOf, rootOf } from "./pointers";
import type { Procedure } from "./procedure";
import { markExact } from "./subscripts";

/** What counts the iterations that are left: a phi, or a load in a loop that has a `cycle`, an `exit` or a `go to`. */
function countOf(header: Block, procedure: Procedure): Instruction | undefined {
  const [test] = terminator(header).operands;
  if (test?.kind !== "instruction" || test.op !== "icmp" || test.predicate !== "sgt") return undefined;
  const [count, zero] = test.operands;
  if (zero.kind !== "int" || zero.value !== 0n || count.kind !== "instruction" || count.block !== header)
    return undefined;
  const slot = count.op === "load" ? count.operands[0] : undefined;
  const isOwn = slot?.kind === "instruction" && slot.op === "alloca" && !procedure.variableAt(slot);
  return count.op === "phi" || (isOwn && header.instructions.length === 3) ? count : undefined;
}

/**
 * Gives each counted loop blocks of its own around it, named as clang names them, which is how the analyses know a loop's
 * test. flang leaves out empty blocks, so both arms of an `if`, or the end of a loop around it, may jump straight to its test.
 */
function separate(editor: Editor, procedure: Procedure): void {
  for (const header of [...editor.body.blocks]) {
    const count = countOf(header, procedure);
    if (count === undefined) continue;
    if (count.op === "phi") addPreheader(editor, count);
    const [body, exit] = header.successors as [Block, Block];
    Object.assign(header, { name: `for.cond${header.name}` });
    editor.splitEdge(header, body, `for.body${editor.freshName()}`);
    editor.splitEdge(
      header,
      exit,
      `for.end${editor.freshName()}`,
      editor.body.blocks[editor.body.blocks.indexOf(exit) - 1],
    );
  }
  editor.commit();
}

/** Leads every edge that starts the count anew through one block. */
function addPreheader(editor: Editor, count: InstructionOf<Phi>): void {
  const { block: header } = count;
  const isNext = (value: Value): boolean =>
    value.kind === "instruction" && value.op === "sub" && value.operands[0] === count;
  const entries = count.incoming.filter((from) => !isNext(incomingValue(count, from)));
  if (entries.length === 1 && entries[0]!.successors.length === 1) return;
  const preheader = editor.addBlock(
    editor.freshName(),
    editor.body.blocks[editor.body.blocks.indexOf(header) - 1]!,
  );
  const emitter = editor.atEnd(preheader, terminator(header));
  for (const phi of phisOf(header)) {
    const operands = entries.map((from) => incomingValue(phi, from));
    const [first] = operands as [Value];
    const isOne = operands.every(
      (each) => each === first || (each.kind === "int" && first.kind === "int" && each.value === first.value),
    );
    const start = isOne ? first : emitter.emit({ op: "phi", operands, incoming: [...entries] }, phi.type);
    const others = phi.incoming.filter((from) => !entries.includes(from));
    phi.operands.splice(0, Infinity, start, ...others.map((from) => incomingValue(phi, from)));
    phi.incoming.splice(0, Infinity, preheader, ...others);
  }
  emitter.jump(header);
  for (const from of entries)
    from.successors = from.successors.map((next) => (next === header ? preheader : next));
}

/** The count is (last − first + step) / step. */
function markCount(count: Value, editor: Editor): void {
  markExact(count.kind === "instruction" && count.op === "sdiv" ? count.operands[0] : count, editor);
}

/** An array assignment runs max(extent, 0) times. A loop that tests `> 0` does the same with the extent itself, which is affine. */
function unclamp(count: InstructionOf<Phi>, preheader: Block): void {
  const at = count.incoming.indexOf(preheader);
  const start = count.operands[at]!;
  if (start.kind !== "instruction" || start.op !== "select") return;
  const [test, extent, otherwise] = start.operands;
  const isZero = (value: Value): boolean => value.kind === "int" && value.value === 0n;
  if (test.kind !== "instruction" || test.op !== "icmp" || test.predicate !== "sgt") return;
  if (test.operands[0] === extent && isZero(test.operands[1]) && isZero(otherwise))
    count.operands[at] = extent;
}

/** The `do` variable of a counted loop. */
interface Counter {
  readonly address: Value;
  /** Gives it its first value. */
  readonly start: InstructionOf<Store>;
}

class DoLoops {
  readonly #claimed = new Set<object>();

  constructor(
    readonly editor: Editor,
    readonly procedure: Procedure,
  ) {}

  /** Innermost first, so that of the loops that end on one statement each finds its own `do`. */
  rewrite(): void {
    const { editor } = this;
    const counters = new Map<Block, Counter>();
    for (const loop of findLoops(editor.body).loops.toReversed()) {
      const count = countOf(loop.header, this.procedure);
      const counter =
        count &&
        loop.preheader &&
        (count.op === "phi" ? this.#ofPhis(loop, count) : this.#ofSlot(loop, count));
      const isMadeUp = count
        ? counter === undefined || this.#isImplied(loop)
        : phisOf(loop.header).length > 0;
      const metadata = isMadeUp ? undefined : this.#metadataOf(loop, count !== undefined);
      for (const latch of loop.latches) amend(terminator(latch), { loop: metadata });
      if (counter) counters.set(loop.header, counter);
    }
    editor.sweep();
    this.#passCopies(counters);
    for (const [header, counter] of counters) this.#keepInRegister(header, counter);
  }

  #ofPhis(loop: Loop, count: InstructionOf<Phi>): Counter | undefined {
    const { editor } = this;
    const [preheader, latch] = [loop.preheader!, loop.latches[0]!];
    const [index] = phisOf(loop.header);
    unclamp(count, preheader);
    markCount(incomingValue(count, preheader), editor);
    markCount(incomingValue(count, latch), editor);
    const next = incomingValue(index!, latch);
    if (index === count || next.kind !== "instruction" || next.op !== "add") return undefined;
    const narrowed = editor.users(index!).filter(({ op }) => op === "trunc");
    for (const each of narrowed)
      editor.replace(each, editor.before(each).convert(index!, each.type as IntType));
    // flang stores the variable before anything that the user wrote. Array assignments store nothing but elements.
    const stores = [index!, ...narrowed].flatMap((value) =>
      editor
        .users(value)
        .filter((user): user is InstructionOf<Store> => user.op === "store" && user.operands[1] === value),
    );
    const first = stores.find(
      (store) =>
        loop.contains(store.block) &&
        this.#isVariable(store.operands[0]) &&
        isSamePlace(store.position, loop.position),
    );
    if (first === undefined) return undefined;
    const [address, { type }] = first.operands;
    const location = locationOf(address);
    const isOwn = (pointer: Value): boolean => isSameLocation(locationOf(pointer), location);
    if (address.kind === "instruction" && loop.contains(address.block)) return undefined;
    const before = editor.before(terminator(preheader), terminator(loop.header));
    const start = before.store(address, before.convert(incomingValue(index!, preheader), type as IntType));
    const after = editor.before(terminator(latch), terminator(loop.header));
    const [, step] = next.operands;
    const stepped = after.exact("add", after.load(type, address), after.convert(step, type as IntType));
    amend(stepped, { name: DO_STEP });
    after.store(address, stepped);
    for (const store of stores)
      if (store === first || (!loop.contains(store.block) && isOwn(store.operands[0]))) editor.remove(store);
    return { address, start: start as InstructionOf<Store> };
  }

  #ofSlot(loop: Loop, count: Instruction): Counter | undefined {
    const isStore = (each: Instruction): each is InstructionOf<Store> => each.op === "store";
    for (const user of this.editor.users(count.operands[0]!))
      if (isStore(user)) markCount(user.operands[1], this.editor);
    const start = loop.preheader!.instructions.findLast(isStore);
    const step = loop.latches.length === 1 ? loop.latches[0]!.instructions.findLast(isStore) : undefined;
    if (start === undefined || step === undefined || !this.#isVariable(start.operands[0])) return undefined;
    if (!isSameLocation(locationOf(start.operands[0]), locationOf(step.operands[0]))) return undefined;
    if (step.operands[1].kind === "instruction") amend(step.operands[1], { name: DO_STEP });
    return { address: start.operands[0], start };
  }

  #isVariable(address: Value): boolean {
    const root = rootOf(address);
    return (
      this.procedure.variableAt(address)?.type.kind === "integer" ||
      (root.kind === "global" && root === locationOf(address).root) ||
      (root.kind === "instruction" && root.op === "load" && root === address)
    );
  }

  /** Whether it is an implied `do` of an I/O statement, which ends just after it. */
  #isImplied({ position }: Loop): boolean {
    return this.editor
      .instructions()
      .some(
        (each) =>
          isCall(each) &&
          isSamePlace(each.position, position) &&
          /^_FortranAio/.test(calledFunction(each)?.name ?? ""),
      );
  }

  /** Undefined if the source has no such loop. */
  #metadataOf(loop: Loop, isCounted: boolean): LoopMetadata | undefined {
    const { annex } = this.procedure.program;
    const own = loop.position;
    if (annex === undefined || own === undefined) return { start: own, end: undefined, mustProgress: false };
    const at = (line: number, column: number): SourcePosition => {
      const origin = originOf(annex.origins, line);
      const file = origin.file === own.file.name ? own.file : { name: origin.file, directory: "" };
      return { ...own, file, line: origin.line, column };
    };
    const isOn = (line: number, position: SourcePosition | undefined): boolean => {
      const origin = originOf(annex.origins, line);
      return origin.line === position?.line && origin.file === position.file.name;
    };
    const isAtStart = this.procedure.program.loopsOn(own);
    const isIn = ({ line, endLine }: LoopExtent, position: SourcePosition | undefined): boolean =>
      position?.file.name === at(line, 0).file.name &&
      at(line, 0).line < position.line &&
      position.line <= at(endLine, 0).line;
    // An endless `do` has no code of its own.
    const extent = isCounted
      ? (isAtStart.findLast(({ column }) => column <= own.column) ?? isAtStart[0])
      : annex.loops.findLast(
          (each) =>
            !each.isCounted &&
            !this.#claimed.has(each) &&
            (isOn(each.line, own) ||
              (each.isEndless && isIn(each, own) && !isIn(each, loop.parent?.position))),
        );
    if (extent === undefined) return { start: own, end: undefined, mustProgress: false };
    this.#claimed.add(extent);
    return {
      start: isCounted ? own : at(extent.line, extent.column),
      end: at(extent.endLine, extent.endColumn),
      mustProgress: false,
    };
  }

  /** No callee may define a `do` variable (11.1.7.4.3), so each gets a copy, and the variable needn't be in memory. */
  #passCopies(counters: ReadonlyMap<Block, Counter>): void {
    const { editor } = this;
    for (const loop of findLoops(editor.body).loops) {
      const counter = counters.get(loop.header);
      if (counter === undefined) continue;
      const location = locationOf(counter.address);
      const { type } = counter.start.operands[1];
      for (const call of loop.blocks.flatMap(({ instructions }) => instructions.filter(isCall))) {
        for (const [k, operand] of call.operands.entries()) {
          if (k === 0 || !isSameLocation(locationOf(operand), location)) continue;
          const emitter = editor.before(call);
          call.operands[k] = editor.temporary(type, call);
          emitter.store(call.operands[k]!, emitter.load(type, counter.address));
        }
      }
    }
    editor.commit();
  }

  /** For a variable that must stay in memory, the loop counts in a local of the same name, and stores it where it may be seen. */
  #keepInRegister(header: Block, { address, start }: Counter): void {
    const { editor, procedure } = this;
    const isPlainUse = (user: Instruction): boolean =>
      user.op === "load" || (user.op === "store" && user.operands[1] !== address);
    if (address.kind === "instruction" && address.op === "alloca" && editor.users(address).every(isPlainUse))
      return;
    const fn = editor.body.function;
    const location = locationOf(address);
    const { root, offset } = location;
    const whole = root.kind === "global" ? root.variable(fn) : undefined;
    const member =
      whole?.type.kind === "struct"
        ? whole.type.members.find(({ offsetBits }) => offsetBits === 8 * Number(offset))
        : whole;
    const declared = (root.kind === "global" ? undefined : procedure.variableAt(address)) ?? member;
    const { position } = start;
    if (declared === undefined || position === undefined || start.volatile) return;
    const loop = findLoops(editor.body).loopOf(header)!;
    const { type } = start.operands[1];
    const local = editor.temporary(type, start);
    // The race check knows it by this name, and gives each thread its own.
    amend(local, { name: `counter.${local.name}` });
    const variable = {
      name: declared.name,
      type: declared.type,
      scope: position.scope,
      line: position.line,
      parameter: undefined,
      artificial: false,
    };
    editor.body.blocks[0]!.bindings.push({ kind: "address", variable, value: local, position });
    const inside = loop.blocks.flatMap(({ instructions }) => instructions);
    for (const each of [start, ...inside]) {
      const isAccess = (each.op === "load" || each.op === "store") && each.bytes === Number(type.storeSize);
      if (isAccess && isSameLocation(locationOf(each.operands[0]), location)) each.operands[0] = local;
    }
    const publish = (anchor: Instruction): void => {
      const emitter = editor.before(anchor, start);
      emitter.store(address, emitter.load(type, local));
    };
    const mayLook = (each: Instruction): boolean =>
      isCall(each) && intrinsicName(each) === undefined && each.attributes.memory.other !== "none";
    const isShared = !procedure.program
      .meaningsOf(procedure.scope, declared.name)
      .some((each) => procedure.program.isExclusive(each));
    if (isShared || inside.some(mayLook)) publish(header.successors[0]!.instructions[0]!);
    for (const { from, to } of loop.exits)
      publish(terminator(from === header ? to : editor.splitEdge(from, to, editor.freshName())));
    editor.commit();
  }
}

function isSamePlace(a: SourcePosition | undefined, b: SourcePosition | undefined): boolean {
  return a?.line === b?.line && a?.column === b?.column && a?.file === b?.file;
}

/** Makes inductions of `do` variables, and gives metadata to the loops that the user wrote and to no others. */
export function rewriteLoops(editor: Editor, procedure: Procedure): void {
  separate(editor, procedure);
  new DoLoops(editor, procedure).rewrite();
}
