import { isDeadEnd } from "@x/domain/ir";
import { type Block, Flag, type Instruction, type Value } from "@x/ir";
import { clauseOf, conditionOf, type Operand } from "../directives/directive";
import { atomicAccesses } from "./atomics";
import { type Construct, chainOf, enclosing } from "./constructs";
import { PrivateCopy } from "./copies";
import { constantOf, type Extent } from "./extents";
import type { Frame } from "./frame";
import { Layers } from "./layers";
import { Cursor, type Gap } from "./program";
import { allocatedType, isScalar, type Request, Sharing } from "./sharing";

/** Replaces one directive's markers by its constructs, its copies and its barriers. */
export class DirectiveLowering {
  /** The `directive` node. */
  readonly node: Construct;
  /** The first block after it. */
  readonly after: Block;
  readonly #layers: Layers;
  readonly #sharing: Sharing;
  readonly #copies: PrivateCopy[] = [];
  /** The teams that share out its loop or its sections. */
  #teams: readonly Construct[] = [];
  /** The variable that numbers the iterations of its loop. */
  #number: Instruction | undefined;

  constructor(
    readonly frame: Frame,
    readonly extent: Extent,
  ) {
    const { directive, parent } = extent;
    const layers = this.#layersAt(extent);
    this.#layers = layers;
    this.#sharing = new Sharing(frame, extent, frame.program.rules.isThreadPrivate);
    this.node = layers.enter(layers.create("directive", { isOutermost: parent === undefined }));
    if (directive.unmodelled !== undefined) this.#gap("word", directive.unmodelled);
    const isAlone = enclosing(this.node, "team") === undefined;
    this.#noteTransfers();
    if (isAlone && !this.#has("parallel", "teams", "target", "target data")) layers.team("serial");
    if (directive.association === "none") this.#standalone();
    else {
      this.#open();
      this.#enclose(extent, layers);
    }
    layers.close();
    this.after = layers.cursor.block;
    layers.cursor.jump(extent.next!);
  }

  /** Lowers the body of its loop, or one of its sections: each runs on whichever thread takes it. */
  lowerPart(part: Extent): void {
    const layers = this.#layersAt(part);
    const { cursor } = layers;
    const loop = enclosing(layers.current, "loop");
    const isIteration = part.directive.association === "loop";
    const number = this.#number && cursor.load(this.#number, this.frame.program.layout.int(64));
    if (number)
      cursor.store(
        this.#number!,
        cursor.add({ op: "add", operands: [number, cursor.int(1, 64)] }, number.type, "", Flag.nsw),
      );
    layers.guard(cursor.choose());
    const teams = this.#teams;
    const construct = layers.create(isIteration ? "iteration" : "section", {
      teams,
      spawns: isIteration ? loop?.spawns : undefined,
    });
    if (construct.spawns === "tasks")
      layers.task(construct, { condition: this.#value(conditionOf(part.directive, "taskloop")) });
    else layers.enter(construct);
    for (const copy of isIteration ? this.#copies : []) {
      if (number) copy.enterIteration(cursor, number);
      layers.onClose(() => copy.leaveIteration(cursor));
    }
    this.#enclose(part, layers);
    layers.close();
    cursor.jump(part.next!);
  }

  /** Cuts a marker's block off at the marker. */
  #layersAt({ marker, directive }: Extent): Layers {
    const { program } = this.frame;
    const { block } = marker;
    block.instructions.length = block.instructions.indexOf(marker);
    return new Layers(new Cursor(program, block, marker.position), directive, program.owners.get(block));
  }

  /** Puts the extent's code at the cursor, and goes on after it. */
  #enclose({ blocks, next }: Extent, layers: Layers): void {
    const { cursor } = layers;
    const end = layers.block("end");
    const inside = new Set(blocks);
    cursor.jump(blocks[0]!);
    for (const block of blocks) {
      this.frame.program.owners.set(block, layers.current);
      block.successors = block.successors.map((to) => {
        if (inside.has(to) || isDeadEnd(to)) return to;
        if (to !== next && !leadsOnlyTo(next!, to)) this.#gap("jump", "");
        return end;
      });
    }
    cursor.block = end;
  }

  #has(...leaves: string[]): boolean {
    return this.extent.directive.leaves.some((leaf) => leaves.includes(leaf));
  }

  #value(operand: Operand | undefined): Value | undefined {
    return operand && this.extent.operands.get(operand.index)!.operands[3];
  }

  #clauseValue(name: string): Value | undefined {
    return this.#value(clauseOf(this.extent.directive, name)?.value);
  }

  #gap(what: Gap["what"], name: string): void {
    this.frame.program.gaps.push({ construct: this.node, what, name });
  }

  /** What `copyin` and `map` clauses move. */
  #noteTransfers(): void {
    const { program } = this.frame;
    const { directive, operands } = this.extent;
    for (const { name, modifiers, items, value } of directive.clauses) {
      for (const item of name === "copyin" ? items : [])
        program.copiedIn.push({
          construct: this.node,
          address: this.#sharing.addressOf(item),
          bytes: BigInt(constantOf(operands.get(item.index)!.operands[4]) ?? 0),
        });
      if (name === "defaultmap" && /^(to|from|alloc)$/.test(modifiers[0] ?? ""))
        this.#gap("device", `defaultmap(${modifiers[0]})`);
      if (name !== "transfer" || directive.association === "none") continue;
      const [type, text] = modifiers as [string, string];
      const [, , , address, size] = operands.get(items[0]!.index)!.operands;
      // A scalar that goes both ways needs no check, and is better promoted.
      if (type === "tofrom" && this.#has("target") && isScalar(allocatedType(address!))) continue;
      this.#layers.cursor.call({ kind: "map", type, name: text }, [address!, size!, this.#value(value)!]);
    }
    if (this.#has("target") && program.rules.keepsDataOnDevice) this.#gap("device", "");
  }

  #standalone(): void {
    const { cursor } = this.#layers;
    const { directive } = this.extent;
    const [leaf] = directive.leaves;
    if (leaf === "taskwait" && clauseOf(directive, "depend")) this.#task([]);
    else if (leaf === "barrier" || leaf === "taskwait" || leaf === "flush") cursor.call({ kind: leaf }, []);
    else if (
      leaf!.startsWith("target") &&
      (clauseOf(directive, "nowait") || chainOf(this.node).some(hasThreads))
    )
      this.#gap("word", leaf!);
    for (const { name, modifiers, items } of directive.clauses) {
      if (name !== "doacross") continue;
      const end = modifiers[0] === "source" ? "source" : "sink";
      cursor.call(
        { kind: "doacross", end },
        items.map((item) => this.#value(item)!),
      );
    }
  }

  #copiesOf(requests: readonly Request[]): PrivateCopy[] {
    const { frame, extent, node } = this;
    const { rules } = frame.program;
    return requests.map(
      (request) => new PrivateCopy(frame, extent, request, node, this.#layers.cursor, rules.hasConstructors),
    );
  }

  /** A task's copies are made when it is created. Without `nowait`, `target` and `taskwait` are tasks that run at once. */
  #task(copies: readonly PrivateCopy[]): void {
    const layers = this.#layers;
    const { cursor } = layers;
    const { directive } = this.extent;
    const task = layers.create("task");
    for (const copy of copies) {
      copy.read(cursor, true);
      copy.start(cursor, task);
    }
    for (const { name, modifiers, items } of directive.clauses) {
      for (const item of name === "depend" ? items : []) {
        const address = this.extent.operands.get(item.index)!.operands[3]!;
        cursor.call({ kind: "depend", task, type: modifiers[0]! }, [address], { access: "read" });
      }
    }
    const isAtOnce = !this.#has("task") && clauseOf(directive, "nowait") === undefined;
    layers.task(task, {
      condition: isAtOnce ? cursor.int(0, 64) : this.#value(conditionOf(directive, "task")),
    });
    for (const copy of copies) layers.onClose(() => copy.end(cursor));
  }

  #open(): void {
    const layers = this.#layers;
    const { cursor } = layers;
    const { directive } = this.extent;
    const { program } = this.frame;
    const outer = enclosing(this.node, "team");
    const isLexical =
      outer !== undefined && !chainOf(this.frame.context).includes(outer) && outer.level !== "serial";
    const onDevice = this.#copiesOf(this.#sharing.unmapped());
    const copies = this.#copiesOf([
      ...this.#sharing.listed(),
      ...this.#sharing.unlisted(isLexical ? outer : undefined),
    ]);
    this.#copies.push(...copies);
    if (this.#has("task")) {
      this.#task(copies);
      return;
    }
    const isTargetTask =
      this.#has("target") && (clauseOf(directive, "nowait") ?? clauseOf(directive, "depend")) !== undefined;
    if (isTargetTask && outer === undefined) layers.team("serial");
    if (isTargetTask) this.#task(onDevice);
    for (const copy of isTargetTask ? [] : onDevice) {
      copy.read(cursor, true);
      copy.start(cursor, this.node);
    }
    const forks = this.#has("parallel", "teams");
    const team = enclosing(layers.current, "team");
    const isShared = !forks && team !== undefined && this.#isSharedOut();
    const note = (copy: PrivateCopy, accesses: readonly Instruction[]) => {
      for (const access of isShared ? accesses : []) program.clauseAccesses.set(access, copy.copy);
    };
    const hasBarrier = isShared && team.level !== "teams" && clauseOf(directive, "nowait") === undefined;
    if (hasBarrier) layers.onClose(() => cursor.call({ kind: "barrier" }, []));
    layers.onClose(() => this.#writeBack(isShared ? [team] : [], note));
    for (const copy of copies) note(copy, copy.read(cursor, !isShared));
    const teams = this.#fork();
    this.#teams = isShared ? [team] : this.#isSharedOut() ? teams : [];
    this.#divide();
    const owner = layers.current!;
    const setUp = new Layers(cursor, directive, owner);
    if (forks && copies.length > 0) setUp.enter(setUp.create("set-up"));
    for (const copy of copies) note(copy, copy.start(cursor, owner));
    setUp.close();
    for (const copy of copies) layers.onClose(() => copy.end(cursor));
    if (!copies.some(({ copy }) => copy.kind === "linear")) return;
    this.#number = program.variable("iteration", program.layout.int(64), owner);
    cursor.store(this.#number, cursor.int(0, 64));
  }

  /** Whether the threads of a team divide it among them. */
  #isSharedOut(): boolean {
    if (!this.#has("loop")) return this.#has("for", "distribute", "sections", "single");
    const binding = clauseOf(this.extent.directive, "bind")?.modifiers[0];
    const around = chainOf(this.node).find(({ kind }) => kind === "team" || kind === "iteration");
    return (
      this.#has("parallel", "teams") ||
      (binding === undefined ? around?.kind === "team" : binding !== "thread")
    );
  }

  /** Starts the league and the team that the directive asks for. */
  #fork(): Construct[] {
    const layers = this.#layers;
    const { program } = this.frame;
    const teams: Construct[] = [];
    const isFirst = enclosing(this.node, "team") === undefined && !this.#has("target", "teams");
    const preset =
      isFirst && program.defaultSize
        ? layers.cursor.load(program.defaultSize, program.layout.int(32))
        : undefined;
    if (this.#has("teams")) teams.push(layers.team("teams", { bound: this.#clauseValue("num_teams") }));
    if (this.#has("parallel") || (this.#has("teams") && this.#has("loop"))) {
      const condition = this.#value(conditionOf(this.extent.directive, "parallel"));
      teams.push(
        layers.team("threads", {
          bound: this.#clauseValue("num_threads") ?? this.#clauseValue("thread_limit") ?? preset,
          condition,
        }),
      );
    }
    if (teams.length === 0 && this.#has("target")) layers.team("serial");
    return teams;
  }

  /** Opens the constructs that say which threads run the block, and when. */
  #divide(): void {
    const layers = this.#layers;
    const { cursor } = layers;
    const { directive } = this.extent;
    const { program } = this.frame;
    if (this.#has("master", "masked")) {
      const { number } = program.identities.get(enclosing(layers.current, "team")!)!;
      layers.guard(
        cursor.compare(
          "eq",
          number,
          cursor.resize(this.#clauseValue("filter") ?? cursor.int(0), number.type),
        ),
      );
      layers.enter(layers.create("masked"));
    }
    if (this.#has("single")) {
      layers.guard(cursor.choose());
      layers.enter(layers.create("section", { teams: this.#teams }));
    }
    if (this.#has("taskgroup", "taskloop")) layers.enter(layers.create("taskgroup"));
    if (this.#has("critical")) layers.enter(layers.create("critical"));
    if (this.#has("ordered")) layers.enter(layers.create("ordered"));
    if (this.#has("scope") && this.#copies.length > 0) this.#gap("word", "scope");
    if (this.#has("scope") && clauseOf(directive, "nowait") === undefined)
      layers.onClose(() => cursor.call({ kind: "barrier" }, []));
    if (this.#has("atomic")) {
      const orders = ["seq_cst", "acq_rel", "acquire", "release"].some((name) => clauseOf(directive, name));
      for (const access of atomicAccesses(this.extent))
        program.atomics.set(access, orders ? "ordering" : "relaxed");
    }
    if (directive.association !== "loop") return;
    const spawns = this.#has("taskloop") ? "tasks" : this.#has("simd", "loop") ? "lanes" : undefined;
    layers.enter(layers.create("loop", { teams: this.#teams, spawns }), {
      chunk: this.#clauseValue("schedule"),
      safelen: this.#clauseValue("safelen"),
      condition: this.#value(conditionOf(directive, "simd")),
    });
  }

  /** Every thread combines its reduction copies, but only one has the last iteration's values. */
  #writeBack(
    teams: readonly Construct[],
    note: (copy: PrivateCopy, accesses: readonly Instruction[]) => void,
  ): void {
    const { cursor, directive, current } = this.#layers;
    for (const copy of this.#copies) if (copy.copy.kind === "reduction") note(copy, copy.writeBack(cursor));
    for (const item of clauseOf(directive, "copyprivate")?.items ?? []) {
      const address = this.#sharing.addressOf(item);
      const type = allocatedType(address);
      if (!isScalar(type)) cursor.touch(address, "write");
      else
        cursor.store(
          address,
          cursor.call({ kind: "opaque" }, [cursor.load(address, type)], { type, captures: true }),
        );
    }
    const lasts = this.#copies.filter(({ copy }) => copy.last !== undefined);
    const last = new Layers(cursor, directive, current);
    if (lasts.length > 0 && teams.length > 0) {
      last.guard(cursor.choose());
      last.enter(last.create("section", { teams }));
    }
    for (const copy of lasts) note(copy, copy.writeBack(cursor));
    last.close();
  }
}

function hasThreads({ kind, level }: Construct): boolean {
  return kind === "team" && level !== "serial";
}

/** Whether control goes straight from one block to the other, as from the end of a body to where `continue` goes. */
function leadsOnlyTo(from: Block, to: Block): boolean {
  let block = from;
  for (let steps = 0; steps < 4 && block !== to && block.successors.length === 1; steps++)
    block = block.successors[0]!;
  return block === to;
}
