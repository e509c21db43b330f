import { entryOf } from "@x/base";
import {
  type Allocation,
  type Instruction,
  Interpreter,
  type IrFunction,
  Memory,
  type TracedAccess,
} from "@x/ir";
import { auditFunction, type LoopAudit } from "../oracle/audit";
import type { LoopClaim } from "../oracle/claims";

/** What is said to hold of the integers that the load at a place in a kernel reads. */
export interface LoadClaim {
  readonly line: number;
  readonly column: number;
  readonly range?: { readonly min: bigint; readonly max: bigint };
  readonly isUnique?: boolean;
  readonly isIncreasing?: boolean;
}

/** What is said about a kernel, given all its callers. */
export interface KernelClaims {
  readonly loops: readonly LoopClaim[];
  readonly loads: readonly LoadClaim[];
  /** By position. */
  readonly argumentRanges: readonly LoadClaim["range"][];
}

/** How the claims stood up to one run of a program. */
export interface ProgramAudit {
  /** False if the run had undefined behaviour, and so shows nothing. */
  readonly isDefined: boolean;
  /** For each call of the kernel, its loops. */
  readonly loops: readonly LoopAudit[];
  readonly faults: readonly string[];
}

/** Runs a program, and tests what is claimed of its kernel in each call, on the memory that the program has built. */
export function auditProgram(entry: IrFunction, kernel: IrFunction, claims: KernelClaims): ProgramAudit {
  const faults = checkValues(entry, kernel, claims);
  if (faults === undefined) return { isDefined: false, loops: [], faults: [] };
  const memory = new Memory();
  const loops: LoopAudit[] = [];
  // A witness is about any caller, and has an oracle of its own.
  const withoutWitnesses = claims.loops.map((loop) => ({ ...loop, dependences: [] }));
  new Interpreter().run(entry, [], {
    memory,
    replaces(callee, args) {
      if (callee !== kernel) return false;
      const inputs = [{ values: {}, seed: 0, call: { memory, args } }];
      loops.push(...auditFunction(kernel, withoutWitnesses, { inputs }).loops);
      args.forEach((value, k) => {
        if (isOutside(value as bigint, claims.argumentRanges[k]))
          faults.push(`argument ${k} is ${String(value)}`);
      });
      return true;
    },
  });
  return {
    isDefined: true,
    loops,
    faults: [...faults, ...loops.flatMap((loop) => loop.faults.map(({ message }) => message))],
  };
}

function isOutside(value: bigint, range: LoadClaim["range"]): boolean {
  return range !== undefined && (value < range.min || value > range.max);
}

/** The claims about loads that a run contradicts. Undefined if the run is not defined. */
function checkValues(entry: IrFunction, kernel: IrFunction, { loads }: KernelClaims): string[] | undefined {
  const faults: string[] = [];
  /** For each object, what each load has read in it since it was last written. */
  const seen = new Map<Allocation, Map<Instruction, Map<bigint, bigint>>>();
  let last: TracedAccess | undefined;
  const outcome = new Interpreter().run(entry, [], {
    steps: 100_000,
    access(access) {
      last = access;
      if (access.kind === "write") seen.delete(access.object);
    },
    value(instruction, value, activation) {
      const { op, position, operands } = instruction;
      if (activation.function !== kernel || op !== "load" || typeof value !== "bigint") return;
      const isLocal = operands[0]!.kind === "instruction" && operands[0]!.op === "alloca";
      const claim = isLocal
        ? undefined
        : loads.find(({ line, column }) => line === position?.line && column === position.column);
      if (claim === undefined) return;
      const fault = (what: string) => faults.push(`the load at ${claim.line}:${claim.column} ${what}`);
      if (isOutside(value, claim.range)) fault(`gives ${value}`);
      const elements = entryOf(
        entryOf(seen, last!.object, () => new Map()),
        instruction,
        () => new Map(),
      );
      for (const [offset, other] of elements) {
        if (claim.isUnique && offset !== last!.offset && other === value) fault(`gives ${value} twice`);
        if (claim.isIncreasing && (offset - last!.offset) * (other - value) < 0n) fault("is not increasing");
      }
      elements.set(last!.offset, value);
    },
  });
  return outcome.kind === "returned" ? faults : undefined;
}
