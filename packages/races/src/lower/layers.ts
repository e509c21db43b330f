import { type Block, Flag, type Value } from "@x/ir";
import type { Directive } from "../directives/directive";
import type { Construct } from "./constructs";
import type { Cursor } from "./program";

/** Opens constructs one inside another at a cursor, and later closes them in the reverse order. */
export class Layers {
  readonly #closers: (() => void)[] = [];

  constructor(
    readonly cursor: Cursor,
    readonly directive: Directive,
    /** The innermost that is open. */
    public current: Construct | undefined,
  ) {}

  /** A construct inside the current one, which is not yet entered. */
  create(kind: Construct["kind"], details: Partial<Construct> = {}): Construct {
    const { directive, current: parent, cursor } = this;
    return this.cursor.program.construct({ kind, directive, parent, position: cursor.position, ...details });
  }

  /** The values stay with the marker, where the analysis finds them by name. */
  enter(construct: Construct, values: Readonly<Record<string, Value | undefined>> = {}): Construct {
    const given = Object.entries(values).filter(([, value]) => value !== undefined);
    this.cursor.call(
      { kind: "enter", construct, names: given.map(([name]) => name) },
      given.map(([, value]) => value!),
    );
    this.current = construct;
    this.onClose(() => {
      this.cursor.call({ kind: "leave", construct }, []);
      this.current = construct.parent;
    });
    return construct;
  }

  /** Runs what follows only if the condition holds. */
  guard(condition: Value): void {
    const [taken, next] = [this.block("taken"), this.block("next")];
    this.cursor.branch(condition, taken, next);
    this.cursor.block = taken;
    this.onClose(() => this.continueAt(next));
  }

  /** `for (number = 0; number < size; number++)`, where the size is any that the bound and the condition allow. */
  team(level: Construct["level"], values: { bound?: Value; condition?: Value } = {}): Construct {
    const { cursor } = this;
    const { program } = cursor;
    const int = program.layout.int(32);
    const size = cursor.call({ kind: "choice" }, [], { type: int, result: { range: POSITIVE } });
    const [header, body, next] = [this.block("team"), this.block("thread"), this.block("joined")];
    const operands = [cursor.int(0)];
    const incoming = [cursor.block];
    this.continueAt(header);
    const number = cursor.add({ op: "phi", operands, incoming }, int, "thread");
    cursor.branch(cursor.compare("slt", number, size), body, next);
    cursor.block = body;
    this.onClose(() => {
      operands.push(cursor.add({ op: "add", operands: [number, cursor.int(1)] }, int, "", Flag.nsw));
      incoming.push(cursor.block);
      cursor.jump(header, { start: cursor.position, end: cursor.position, mustProgress: false });
      cursor.block = next;
    });
    const team = this.enter(this.create("team", { level }), { size, ...values });
    program.identities.set(team, { number, size });
    return team;
  }

  /** Enters a task, which any thread of the team may run. */
  task(task: Construct, values: Readonly<Record<string, Value | undefined>> = {}): void {
    const number = this.cursor.call({ kind: "choice" }, [], { type: this.cursor.program.layout.int(32) });
    this.cursor.program.identities.set(task, { number });
    this.enter(task, { ...values, executor: number });
  }

  onClose(action: () => void): void {
    this.#closers.push(action);
  }

  close(): void {
    while (this.#closers.length > 0) this.#closers.pop()!();
  }

  block(name: string): Block {
    return this.cursor.program.block(`omp.${name}`, this.current);
  }

  continueAt(block: Block): void {
    this.cursor.jump(block);
    this.cursor.block = block;
  }
}

const POSITIVE = { low: 1n, high: -(1n << 31n) };
