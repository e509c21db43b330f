import { type Block, type Body, type Instruction, isCall, reversePostOrder, type Value } from "@x/ir";
import type { Construct, Mark } from "../lower/constructs";

/** A call that lowering has made. */
export interface Marker<M extends Mark = Mark> {
  readonly call: Instruction;
  readonly mark: M;
  readonly construct: Construct | undefined;
}

/** Where the constructs of a lowered function begin and end, and which one each instruction is in. */
export class RegionTree {
  /** In an order that control follows. */
  readonly markers: Marker[] = [];
  readonly #constructs = new Map<Instruction, Construct | undefined>();
  readonly #enters = new Map<Construct, Instruction>();
  readonly #leaves = new Map<Construct, Instruction>();

  constructor(
    body: Body,
    readonly marks: ReadonlyMap<Value, Mark>,
  ) {
    const atStart = new Map<Block, Construct | undefined>();
    for (const block of reversePostOrder(body)) {
      let construct = atStart.get(block);
      for (const instruction of block.instructions) {
        const mark = this.markOf(instruction);
        if (mark?.kind === "enter") {
          construct = mark.construct;
          this.#enters.set(construct, instruction);
        }
        this.#constructs.set(instruction, construct);
        if (mark !== undefined) this.markers.push({ call: instruction, mark, construct });
        if (mark?.kind === "leave") {
          this.#leaves.set(mark.construct, instruction);
          construct = mark.construct.parent;
        }
      }
      for (const next of block.successors) if (!atStart.has(next)) atStart.set(next, construct);
    }
  }

  markOf(value: Value): Mark | undefined {
    return isCall(value) ? this.marks.get(value.operands[0]) : undefined;
  }

  markersOf<Kind extends Mark["kind"]>(...kinds: Kind[]): Marker<Mark & { kind: Kind }>[] {
    return this.markers.filter((each): each is Marker<Mark & { kind: Kind }> =>
      kinds.includes(each.mark.kind as Kind),
    );
  }

  /** Those that can be reached, each before those inside it. */
  get constructs(): Construct[] {
    return [...this.#enters.keys()];
  }

  /** The innermost. A construct's own markers are inside it. */
  constructOf(instruction: Instruction): Construct | undefined {
    return this.#constructs.get(instruction);
  }

  enterOf(construct: Construct): Instruction {
    return this.#enters.get(construct)!;
  }

  /** Undefined if it never ends. */
  leaveOf(construct: Construct): Instruction | undefined {
    return this.#leaves.get(construct);
  }

  /** A value that was given to a construct when it was entered, such as a team's `size`. */
  valueOf(construct: Construct, name: string): Value | undefined {
    const enter = this.enterOf(construct);
    const mark = this.markOf(enter);
    const index = mark?.kind === "enter" ? mark.names.indexOf(name) : -1;
    return index < 0 ? undefined : enter.operands[index + 1];
  }
}
