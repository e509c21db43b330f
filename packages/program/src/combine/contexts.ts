// Decides how many copies of each function the points-to analysis looks at (cloning-based context sensitivity).
import { isStandard } from "../summary/symbols";
import { components } from "./components";
import type { Definition, Linker } from "./linker";

/** A function is copied for every call if, with the callees that are, it has no more constraints than this. */
const MAX_SMALL = 150;
const MAX_SMALL_STANDARD = 2500;

/** A larger one gets up to this many copies, with about this many constraints in all. */
const MAX_COPIES = 12;
const COPIED_CONSTRAINTS = 3000;

/** All copies together may be this many times the program's size, beyond a fixed allowance. */
const GROWTH = 6;
const ALLOWANCE = 200_000;

function sizeOf({ flow }: Definition): number {
  return 1 + flow.constraints.length + 2 * flow.calls.length;
}

export class CopyPolicy {
  /** The functions that lie on a cycle of direct calls. */
  readonly recursive: Set<Definition> = new Set();
  readonly #expandedSizes = new Map<Definition, number>();
  readonly #copies = new Map<Definition, number>();
  #budget = ALLOWANCE;

  constructor(linker: Linker) {
    const calleesOf = (caller: Definition) =>
      linker.calleesOf(caller).filter((callee) => callee !== undefined);
    for (const members of components(linker.definitions, calleesOf)) {
      for (const member of members) {
        this.#budget += GROWTH * sizeOf(member);
        const callees = calleesOf(member);
        if (members.length > 1 || callees.includes(member)) {
          this.recursive.add(member);
          continue;
        }
        const size = callees.reduce(
          (sum, callee) => sum + (this.#expandedSizes.get(callee) ?? 0),
          sizeOf(member),
        );
        if (size <= (isStandard(member.name) ? MAX_SMALL_STANDARD : MAX_SMALL))
          this.#expandedSizes.set(member, size);
      }
    }
  }

  /** Whether one more call gets a copy of its own. Copies for calls through pointers are always counted, to end cycles. */
  grantsCopy(callee: Definition, isDirect: boolean): boolean {
    const size = sizeOf(callee);
    const copies = this.#copies.get(callee) ?? 0;
    const isFree = isDirect && this.#expandedSizes.has(callee);
    if (this.#budget < size) return false;
    if (!isFree && copies > 0 && (copies >= MAX_COPIES || copies * size > COPIED_CONSTRAINTS)) return false;
    if (!isFree) this.#copies.set(callee, copies + 1);
    this.#budget -= size;
    return true;
  }
}
