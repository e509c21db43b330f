// The variables and storage that a loop's iterations can't simply share, and what each needs.

import { Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { atLeast, between, inIteration, TRUE } from "@x/domain";
import type { Local } from "@x/ir";
import type {
  Holder,
  Induction,
  LoopAnalysis,
  MemoryStorage,
  Position,
  PrivateCopy,
  Reduction,
} from "@x/loop-analysis";
import { isSubscript } from "@x/loop-analysis/internal";
import { refuse } from "../refusal";

import { isUnconditional } from "./checks";
import { type Code, type CodeWriter, type VariableUse, variableOf } from "./code";
import { isInSource, type Reach } from "./reach";

/** What each thread does with its copy. */
export type Role =
  /** With `last`, the last iteration's value is needed afterwards. */
  | { readonly kind: "private"; readonly last: boolean }
  /** Each iteration starts from the value before the loop, and puts it back. */
  | { readonly kind: "restored" }
  | {
      readonly kind: "reduction";
      readonly operator: Exclude<Reduction["operator"], "argmin" | "argmax">;
      /** It may start as an infinity. */
      readonly mayBeInfinite: boolean;
    }
  /** A minimum or maximum, with other variables that are assigned with it. With `isPlace`, the variable only says where it is. */
  | {
      readonly kind: "extreme";
      readonly operator: "min" | "max";
      readonly keeps: "first" | "last";
      readonly isPlace: boolean;
    }
  | { readonly kind: "place" }
  | {
      readonly kind: "induction";
      readonly step: Code | undefined;
      readonly constantStep: number | undefined;
      /** Its first value, if that is a small constant. */
      readonly start: number | undefined;
      readonly liveAfter: boolean;
      /** It is a sum that has no other use in the loop. */
      readonly accumulates: boolean;
      /** How many assignments to it the loop has. */
      readonly writes: number;
    };

/** A local, or a member of one, that is kept in a register. */
export interface ScalarShare {
  readonly variable: VariableUse;
  /** Such as `.x` or `[1]`. Empty for the whole variable. */
  readonly member: string;
  /** The members of the same variable that the loop uses. */
  readonly usedMembers: readonly string[];
  readonly bytes: number | undefined;
  readonly isOnlyNamed: boolean;
  readonly role: Role;
}

/** A variable, an element or a part of an array that is in memory. */
export interface MemoryShare {
  /** For messages. */
  readonly name: string;
  readonly role: Extract<Role, { kind: "private" | "reduction" }>;
  /** The variable that is or points to it, if the loop reaches it only by that name, and uses no other part of it. */
  readonly variable: VariableUse | undefined;
  /** The size of that variable, if it is the storage itself and all the accesses lie within it. */
  readonly objectBytes: number | undefined;
  /** If it is one element, its lvalue. */
  readonly element: Code | undefined;
  /** If it is a stretch of an array or of what a pointer points to: that array, and a length that reaches past the stretch. */
  readonly array:
    | { readonly base: Code; readonly length: Code; readonly constantLength: number | undefined }
    | undefined;
  /** Where the loop's own text reads and writes it. Undefined if a callee does too. */
  readonly sites: readonly Site[] | undefined;
  /** Whether a function that the loop calls may reach it as a global, and not only as an argument. Only for Fortran. */
  readonly isNamedByCallee: boolean | undefined;
  /** Whether each iteration accesses it. */
  readonly isAlwaysAccessed: boolean;
  /** Whether it exists, even if the loop doesn't access it. */
  readonly exists: boolean;
}

/** A load or a store of the source. */
export interface Site extends Position {
  readonly kind: "read" | "write";
}

/** What a loop's threads must not share. */
export interface Shares {
  readonly scalars: readonly ScalarShare[];
  readonly memory: readonly MemoryShare[];
  /** The whole scalar locals that the loop only reads. */
  readonly inputs: readonly VariableUse[];
  /** The stores that must be atomic updates. */
  readonly atomics: readonly Site[];
  readonly reorders: boolean;
}

const UNNAMED =
  "it changes an object that has no name of its own, such as an anonymous union: declare that inside the loop";

/** What `malloc` guarantees. */
const HEAP_ALIGNMENT = 16n;

export function surveyShares(analysis: LoopAnalysis, writer: CodeWriter, reach: Reach): Shares {
  const { nameUses } = reach;
  const { loop, model } = writer.context;
  const uses = model.region.facts.prepared.scalarsOf(loop);
  const members = new Map<Local, string[]>();
  for (const { local } of uses)
    if (local.whole !== undefined)
      members.set(local.whole, [...(members.get(local.whole) ?? []), memberOf(local)]);
  const scalars: ScalarShare[] = [];
  const memory: MemoryShare[] = [];
  const atomics: Site[] = [];
  const covered = new Set<Local>();
  const addScalar = (local: Local | undefined, role: Role): void => {
    if (local?.variable === undefined || local.artificial || local.inlined) refuse("rewrite", UNNAMED);
    covered.add(local);
    scalars.push({
      variable: variableOf(local),
      member: memberOf(local),
      usedMembers: (local.whole && members.get(local.whole)) ?? [],
      bytes: local.variable.type.bytes,
      isOnlyNamed: nameUses.isOnlyNamed(local.variable, loop),
      role,
    });
  };
  const add = ({ storage }: Reduction | PrivateCopy, role: MemoryShare["role"]): void => {
    switch (storage.kind) {
      case "scalar":
        addScalar(storage.local, role);
        return;
      case "memory":
        memory.push(memoryShare(storage, role, writer, reach));
        return;
      case "scattered": {
        const sites =
          sitesOf(storage.accesses, writer) ??
          refuse("rewrite", "a function that it calls makes an update that would have to be atomic");
        atomics.push(...sites.filter(({ kind }) => kind === "write"));
        return;
      }
      default:
        storage satisfies never;
    }
  };
  for (const local of analysis.private) addScalar(local, { kind: "private", last: false });
  for (const local of analysis.restored) addScalar(local, { kind: "restored" });
  for (const induction of analysis.inductions) {
    const writes = uses.find(({ local }) => local === induction.local)?.accesses("write").length ?? 0;
    addScalar(induction.local, inductionRole(induction, writes, writer));
  }
  let reorders = false;
  for (const requirement of analysis.requires) {
    switch (requirement.kind) {
      case "check":
      case "fact":
        break;
      case "private":
        add(requirement, { kind: "private", last: requirement.last });
        break;
      case "reduction": {
        const { operator, storage, places = [], keeps = "first" } = requirement;
        if (requirement.speculates)
          refuse(
            "rewrite",
            "each thread would go on reading where the loop stops once its result is decided: evaluate the right side of `&&` or `||` first",
          );
        reorders ||= requirement.reorders;
        if (operator === "argmin" || operator === "argmax") {
          const local =
            storage.kind === "scalar"
              ? storage.local
              : refuse("rewrite", "keep the place in a local variable");
          addScalar(local, {
            kind: "extreme",
            operator: operator === "argmin" ? "min" : "max",
            keeps,
            isPlace: true,
          });
          for (const place of places) addScalar(place, { kind: "place" });
        } else if (places.length === 0)
          add(requirement, {
            kind: "reduction",
            operator,
            mayBeInfinite: mayBeInfinite(requirement, writer),
          });
        else if (storage.kind !== "scalar" || (operator !== "min" && operator !== "max"))
          refuse("rewrite", "keep the extreme and its place in local variables");
        else {
          addScalar(storage.local, { kind: "extreme", operator, keeps, isPlace: false });
          for (const place of places) addScalar(place, { kind: "place" });
        }
        break;
      }
      default:
        requirement satisfies never;
    }
  }
  const isCompilers = ({ inlined, variable }: Local) =>
    inlined || variable === undefined || variable.name.startsWith("__");
  const isMissed = uses.some(
    ({ local, written, declaredInside }) =>
      written && !declaredInside && !isCompilers(local) && !covered.has(local),
  );
  if (isMissed || nameUses.writesUnnamed(loop)) refuse("rewrite", UNNAMED);
  const inputs = uses.flatMap(({ local, written, declaredInside }) =>
    written || declaredInside || local.whole || local.inlined || local.artificial ? [] : variableOf(local),
  );
  return {
    inputs,
    scalars: distinct(scalars),
    memory: distinct(memory),
    atomics: distinct(atomics),
    reorders,
  };
}

function distinct<T>(items: readonly T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function memberOf({ name, whole }: Local): string {
  return whole === undefined ? "" : name.slice(whole.name.length);
}

function inductionRole(
  { form, step, liveAfter, accumulates, local }: Induction,
  writes: number,
  writer: CodeWriter,
): Role {
  const { terms, loop } = writer.context.model.nest;
  const start = local.type?.kind === "integer" ? inIteration(terms, loop, 0n)(form).constant : undefined;
  const isKnown = step !== undefined && (step.degree === 0 || writer.isAvailable(step));
  return {
    kind: "induction",
    step: isKnown ? writer.collect(() => writer.integer(step)) : undefined,
    constantStep: step?.constant === undefined ? undefined : Number(step.constant),
    start: start !== undefined && 0n <= start && start < 128n ? Number(start) : undefined,
    liveAfter,
    accumulates,
    writes,
  };
}

function mayBeInfinite({ storage, type }: Reduction, { context }: CodeWriter): boolean {
  const local = storage.kind === "scalar" ? storage.local : undefined;
  const start = local && context.model.region.facts.prepared.valueOnEntry(local, context.loop);
  return type?.kind === "float" && !(start?.kind === "float" && Number.isFinite(start.value));
}

function sitesOf(accesses: readonly IrAccess[], { context }: CodeWriter): Site[] | undefined {
  const isOwn = ({ instruction }: IrAccess) =>
    isInSource(instruction, context) &&
    instruction.position !== undefined &&
    instruction.position.inlinedAt === undefined &&
    instruction.position.file.name === context.places.file;
  return accesses.every(isOwn)
    ? accesses.map(({ instruction, kind }) => ({ ...context.places.at(instruction), kind }))
    : undefined;
}

function memoryShare(
  storage: MemoryStorage,
  role: MemoryShare["role"],
  writer: CodeWriter,
  reach: Reach,
): MemoryShare {
  const { accesses, section } = storage;
  const { loop, model, checks } = writer.context;
  const { prover, facts } = model.region;
  const { root, path, lengths } = section;
  const { base, extent, offset } = accesses[0]!;

  const isElement =
    path === undefined
      ? root.type?.kind !== "array" && root.type?.kind !== "struct"
      : lengths.every((length) => length.equals(1n));

  const lvalue = () => (path === undefined ? writer.holder(root) : writer.path(path));
  const sites = sitesOf(accesses, writer);
  const isInObject = root.isObject && extent !== undefined;
  return {
    name: writer.collect(() => writer.holder(root))?.text ?? "its storage",
    role,
    variable: reach.variableOf(storage),
    // An access outside a declared object is undefined.
    objectBytes: isInObject ? Number(extent) : undefined,
    element: isElement && writer.isAvailable(base) ? writer.collect(lvalue) : undefined,
    array:
      accesses.every(({ align = 1n }) => align <= HEAP_ALIGNMENT) && writer.isAvailable(base)
        ? arrayOf(storage, writer)
        : undefined,
    sites,
    isNamedByCallee:
      writer.language === "fortran" ? sites === undefined && reach.isNamedByCallee(storage) : undefined,
    isAlwaysAccessed: accesses.some(
      (access) =>
        facts.prepared.loops.loopOf(access.instruction.block) === loop && isUnconditional(writer, access),
    ),
    exists:
      offset.degree === 0 &&
      (isInObject
        ? prover.proves(between(0n, offset, extent - 1n))
        : isReference(root) && path?.steps.every((step) => !isSubscript(step) || step.isZero) === true) &&
      checks.loads.guardFor(base) === TRUE,
  };
}

function isReference(holder: Holder): boolean {
  return (
    (holder.type?.kind === "pointer" && holder.type.reference) ||
    (holder.kind === "local" && holder.local.name === "this")
  );
}

/** The array whose first subscript ranges, if the section starts at or after its element 0 and stays within its rows. */
function arrayOf(
  { section: { root, path, lengths } }: MemoryStorage,
  writer: CodeWriter,
): MemoryShare["array"] {
  const { nest, region } = writer.context.model;
  const { prover } = region;
  const describe = (base: Code | undefined, length: Polynomial) => {
    const code = writer.isAvailable(length)
      ? writer.collect(() => writer.integer(length) ?? writer.sumIn("unsigned long long", length))
      : undefined;
    return (
      base &&
      code && {
        base,
        length: code,
        constantLength: length.constant === undefined ? undefined : Number(length.constant),
      }
    );
  };
  if (path === undefined) {
    // A struct may be no more than an array, as `std::array` is.
    const [member, ...others] = root.type?.kind === "struct" ? root.type.members : [];
    const type = member !== undefined && others.length === 0 ? member.type : root.type;
    const suffix = member === undefined || /^(_M_elems|__elems_)$/.test(member.name) ? "" : `.${member.name}`;
    const base = writer.collect(() => writer.holder(root));
    const length = type?.kind === "array" ? type.length : undefined;
    return typeof length === "number" && length > 0
      ? describe(base && { ...base, text: base.text + suffix }, Polynomial.of(BigInt(length)))
      : undefined;
  }
  const subscripts = path.steps.flatMap((step, at) => (isSubscript(step) ? [at] : []));
  const ranging = subscripts.filter((_, rank) => !lengths[rank]!.equals(1n));
  const at = ranging[0] ?? subscripts.at(-1);
  if (at === undefined || !path.steps.slice(at).every(isSubscript)) return undefined;
  const rank = subscripts.indexOf(at);
  const start = path.steps[at] as Polynomial;
  let row =
    at === 0
      ? root.type?.kind === "array"
        ? root.type.element
        : root.type?.kind === "pointer"
          ? root.type.pointee
          : undefined
      : undefined;
  for (const [inner, step] of path.steps.slice(at + 1).entries()) {
    if (row?.kind !== "array" || typeof row.length !== "number") return undefined;
    const end = (step as Polynomial).plus(lengths[rank + 1 + inner]!);
    if (
      !prover.proves(atLeast(step as Polynomial, 0n), nest.body) ||
      !prover.proves(atLeast(BigInt(row.length), end), nest.body)
    )
      return undefined;
    row = row.element;
  }
  // A copy starts at element 0, so a stretch far from that would waste memory and time.
  if (start.constant === undefined || start.constant < 0n || start.constant > 1024n) return undefined;
  const prefix = { ...path, steps: path.steps.slice(0, at) };
  return describe(
    writer.collect(() => writer.path(prefix)),
    start.plus(lengths[rank]!),
  );
}
