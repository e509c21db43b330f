// Writes the loops that `@x/schedule` generates, around the user's statements.

import { type CallNode, type ForNode, generateLoops, type LoopNode } from "@x/schedule";
import { withElse } from "../../text/lines";
import { type Counter, mentions, type Statement } from "../nest";
import type { Scheduled } from "../plan/tiling";
import { decided } from "../polyhedra";
import { hasVectorAccesses } from "./loops";
import { Block } from "./runs";
import { type Code, SIMD, type Writer } from "./writer";

export class ScheduleWriter {
  constructor(
    private readonly writer: Writer,
    private readonly scheduled: Scheduled,
  ) {}

  write(): Code {
    const { model, tree } = this.scheduled;
    return this.#node(
      decided(generateLoops(model, this.#named(tree), {}, this.writer.setting.polyhedra.budget)),
    );
  }

  readonly #threaded = new Set<ForNode["member"]>();

  /** Gives each member a name that hides none of the user's. Members at one depth share it. */
  #named(tree: Scheduled["tree"], depth = 0): Scheduled["tree"] {
    if (tree.kind === "leaf") return tree;
    if (tree.kind === "mark") return { ...tree, child: this.#named(tree.child, depth) };
    if (tree.kind === "sequence")
      return {
        ...tree,
        filters: tree.filters.map((filter) => ({ ...filter, child: this.#named(filter.child, depth) })),
      };
    const members = tree.members.map((member, index) => {
      const named = {
        ...member,
        name: this.writer.name(member.name ?? this.#wishFor(member), depth + index),
      };
      if (this.scheduled.threaded.has(member)) this.#threaded.add(named);
      return named;
    });
    return { ...tree, members, child: this.#named(tree.child, depth + members.length) };
  }

  /** After the innermost counter that a member moves with, in the deepest statement. */
  #wishFor({ values }: NonNullable<ForNode["member"]>): string {
    const [{ name, counters }] = Object.keys(values)
      .map((each) => this.scheduled.units.get(each)!)
      .reduce((a, b) => (b[0]!.counters.length > a[0]!.counters.length ? b : a)) as [Statement];
    const { affine, floors } = values[name]!;
    const counter = counters.findLast((each) => mentions(floors[0]?.numerator.affine ?? affine, each));
    return `${counter?.label ?? "step"}${floors.length > 0 ? 0 : 1}`;
  }

  #node(node: LoopNode): Code {
    const { writer } = this;
    switch (node.kind) {
      case "block":
        return node.children.flatMap((child) => this.#scoped(child));
      case "mark":
        return this.#node(node.body);
      case "call":
        return this.#call(node);
      case "if": {
        const head = `if (${node.conditions.map((each) => writer.condition(each)).join(" && ")})`;
        if (node.otherwise === undefined) return [writer.under(head, this.#node(node.body))];
        return [
          withElse(
            writer.under(head, [...this.#node(node.body), []]),
            this.#node(node.otherwise).flat(),
            writer.style,
          ),
        ];
      }
      case "for": {
        const header = writer.header(node.variable, node.lower, node.upper, node.step);
        const isThreaded = this.#threaded.has(node.member);
        const loop = [
          writer.under(
            [...(!isThreaded && this.#isVector(node) ? [SIMD] : []), header],
            this.#node(node.body),
          ),
        ];
        return isThreaded ? [writer.parallel(this.#clauses(node), loop)] : loop;
      }
    }
  }

  /** Tiles at the edges have less to do than the others. */
  #clauses({ member }: ForNode): string[] {
    return Object.values(member!.values).some(({ floors }) => floors.length > 0) ? ["schedule(dynamic)"] : [];
  }

  /** A statement's declarations must not meet those of its neighbours. */
  #scoped(node: LoopNode): Code {
    const code = this.#node(node);
    return code.length > 1 ? [this.writer.under("", code)] : code;
  }

  #call({ statement, arguments: values }: CallNode): Code {
    const unit = this.scheduled.units.get(statement)!;
    const declarationOf = (counter: Counter): string =>
      this.writer.constant(counter.name, {
        kind: "value",
        value: values[unit[0]!.counters.indexOf(counter)]!,
      });
    return new Block(this.writer, { declared: new Set(), declarationOf }).addRun(unit).statements();
  }

  #isVector({ parallel, variable, body }: ForNode): boolean {
    const steps = (call: LoopNode): boolean => {
      if (call.kind !== "call") return false;
      const unit = this.scheduled.units.get(call.statement)!;
      const moving = unit[0]!.counters.filter((_, index) =>
        call.arguments[index]!.affine.variables().includes(variable),
      );
      return (
        moving.length === 1 &&
        call.arguments.every(({ floors }) => floors.length === 0) &&
        hasVectorAccesses(unit, { counter: moving[0]! })
      );
    };
    return parallel && (body.kind === "block" ? body.children : [body]).every(steps);
  }
}
