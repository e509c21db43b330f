// What the functions of the C library do with pointers.
import { libraryEffect, libraryName, releases } from "@x/effects/internal";
import { type Call, type InstructionOf, intrinsicName, type Value } from "@x/ir";
import type { Moment, Place, Reference } from "./flow";
import { anywhere, moved, placeOf, type References, rootOf } from "./references";

type CallSite = InstructionOf<Call>;

const oneOf = (names: string): RegExp =>
  new RegExp(`^(__isoc(99|23)_|__)?(${names.trim().split(/\s+/).join("|")})(64|_chk)?$`);

/** They only read what their arguments point to, and keep none. */
const READERS = oneOf(`
  f?printf f?puts f?putc putchar fwrite write perror f?open fclose close fflush fseeko? ftello? rewind feof ferror
  f?getc ungetc fileno remove rename getenv system ato(i|l|ll|f) strn?casecmp assert_fail`);

/** They may also write there. Any pointer that they return is an argument, or the library's own. */
const WRITERS = oneOf(`
  [fs]?scanf sn?printf fgets fread read strn?cat time gettimeofday clock_gettime getrusage f?stat erand48`);

/** They read their first argument, and store a pointer into it where the second points. */
const PARSERS = oneOf("strto(u?ll?|d|f|ld)");

/** They move data, and hand back no pointer that they are given. */
const MESSAGE_PASSING = oneOf(`
  MPI_(Send|Recv|Isend|Irecv|Ssend|Issend|Sendrecv|I?[bB]cast|I?([aA]ll)?([rR]educe|[gG]atherv?)|Scatterv?|Alltoallv?|Scan|Exscan)
  MPI_(Comm_(rank|size|dup|split|free)|(Cart|Dims)_[a-z]+|Get_count|(Wait|Test)(all|any|some)?)`);

/** The library functions that are known to affect the world outside, so that no loop may reorder their calls. */
export function isInputOrOutput(name: string): boolean {
  return (
    /printf|scanf|^f?(put|get)[cs]$|^f(open|close|read|write|flush)$/.test(name) &&
    (READERS.test(name) || WRITERS.test(name))
  );
}

/**
 * Adds the constraints for a call of an intrinsic or a library function, and returns whether it is one that we know.
 * @param moment Given if the call lies on no cycle.
 */
export function addLibraryCall(call: CallSite, references: References, moment: Moment | undefined): boolean {
  const name = intrinsicName(call) ?? libraryName(call);
  if (name === undefined) return false;
  const values = call.operands.slice(1);
  const [first, second] = values.map((value) => references.of(value));
  const result = call.type.kind === "pointer" ? references.nodeOf(call) : undefined;
  const read = (place: Place) => references.add({ op: "load", place });
  const write = (place: Place, isZero?: true) => references.add({ op: "store", place, isZero, moment });
  const allocate = (node: number, isZeroed?: true) =>
    references.add({ op: "object", node, storage: "heap", isZeroed, isOnce: moment !== undefined });
  const effect = libraryEffect(call);

  if (result !== undefined && (effect?.allocates || /^(realloc|strn?dup)$/.test(name))) {
    allocate(result, name === "calloc" || undefined);
    if (first && !name.startsWith("_Zn")) references.add({ op: "move", to: [result, 0, 0], from: first });
  } else if (name === "posix_memalign" && first) {
    const node = references.newNode();
    allocate(node);
    references.add({ op: "store", place: placeOf(first, values[0]!.type), pointer: [node, 0, 0] });
  } else if (effect) {
    if (/^mem(p?cpy|move)/.test(name)) {
      if (first && second)
        references.add({ op: "move", to: first, from: second, bytes: constantOf(values[2]) });
    } else if (!releases(call)) {
      const isZero =
        name === "bzero" || (name.startsWith("memset") && constantOf(values[1]) === 0) || undefined;
      for (const { kind, pointer, size } of effect.accesses) {
        const at = pointer.kind === "function" ? undefined : references.of(pointer);
        if (at === undefined) continue;
        const place =
          size.kind === "constant"
            ? bytesAt(at, Number(size.bytes))
            : name.startsWith("str")
              ? textAt(at, pointer)
              : anywhere(at);
        if (kind === "read") read(place);
        else write(place, isZero);
      }
    }
    if (result !== undefined && first) references.add({ op: "copy", node: result, from: moved(first, 0, 1) });
  } else if (MESSAGE_PASSING.test(name) && result === undefined) {
    for (const value of values) {
      const at = isNumberMember(value) ? references.of(value) : undefined;
      // A message may go on past the member, and may arrive after the call. It holds numbers, not the struct's pointers.
      if (at) references.add({ op: "store", place: { ...anywhere(at), isTagged: true } });
      else references.escape(value);
    }
  } else if (PARSERS.test(name) && values[1]?.type.kind === "pointer") {
    if (first) read(textAt(first, values[0]!));
    if (first && second)
      references.add({ op: "store", place: placeOf(second, values[1].type), pointer: moved(first, 0, 1) });
  } else if (
    (READERS.test(name) || WRITERS.test(name)) &&
    hasPlainFormat(name, values) &&
    !isNamesake(name, values)
  ) {
    const isBinary = /f?(read|write)/.test(name);
    const numberBytes = scannedBytes(name, values);
    values.forEach((value, index) => {
      const at = references.of(value);
      if (at === undefined) return;
      const place = isBinary
        ? transferred(at, name, values)
        : numberBytes !== undefined && index > formatPosition(name)
          ? bytesAt(at, numberBytes)
          : textAt(at, value);
      read(place);
      if (WRITERS.test(name) && (index === 0 || !/printf|str/.test(name))) write(place);
    });
    if (result !== undefined) references.add({ op: "unknown", node: result });
    if (result !== undefined && first && WRITERS.test(name))
      references.add({ op: "copy", node: result, from: first });
  } else return false;
  return true;
}

export function constantOf(value: Value | undefined): number | undefined {
  return value?.kind === "int" && value.value >= 0n && value.value < 2n ** 40n
    ? Number(value.value)
    : undefined;
}

/** Whether a pointer is the address of a member that is a number, or lies in one that is an array of them. */
function isNumberMember(pointer: Value): boolean {
  if (!("op" in pointer) || (pointer.op !== "getelementptr" && pointer.op !== "bitcast")) return false;
  const steps = pointer.op === "getelementptr" ? pointer.steps : [];
  const field = steps.findLast((step) => step.kind === "field");
  if (field === undefined) return isNumberMember(pointer.operands[0]);
  let type = field.struct.fields[field.field]!;
  while (type.kind === "array") type = type.element;
  return type.kind === "float" || (type.kind === "int" && type.bits > 8);
}

function bytesAt(at: Reference, bytes: number): Place {
  return { at, bytes, isPointer: false, isTagged: false };
}

/** What `read`, `fread` and their opposites move. */
function transferred(at: Reference, name: string, [, size, count]: readonly Value[]): Place {
  const factors = (name.startsWith("f") ? [size, count] : [count]).map(constantOf);
  const isKnown = /^f?(read|write)$/.test(name) && !factors.includes(undefined);
  return isKnown
    ? bytesAt(
        at,
        (factors as number[]).reduce((a, b) => a * b),
      )
    : anywhere(at);
}

/** A string or a converted number stays inside the member that the call is given. */
function textAt(at: Reference, pointer: Value): Place {
  const steps = "op" in pointer && pointer.op === "getelementptr" ? pointer.steps : [];
  const last = steps.at(-1);
  // With typed pointers, a constant cast of a whole object is folded into a way to its first member or row.
  const member = last?.kind === "field" ? last : steps.at(-2);
  if (pointer.kind !== "instruction" && (member?.kind !== "field" || member.field === 0)) return anywhere(at);
  if (last?.kind === "field") {
    const { size, kind } = last.struct.fields[last.field]!;
    if (size > 1n || kind !== "array") return bytesAt(at, Number(size));
  }
  const length = last?.kind === "index" ? (last.length ?? 0n) : 0n;
  return length > 1n && at[2] === 0
    ? bytesAt(at, Number(length * (last as { stride: bigint }).stride))
    : anywhere(at);
}

/** The kinds of argument of the functions whose names a program may well use for its own. */
const PROTOTYPES: Readonly<Record<string, RegExp>> = {
  read: /^ipi$/,
  write: /^ipi$/,
  open: /^pii?$/,
  close: /^i$/,
  time: /^p$/,
  remove: /^p$/,
  rename: /^pp$/,
  stat: /^pp$/,
};

function isNamesake(name: string, values: readonly Value[]): boolean {
  return PROTOTYPES[name]?.test(values.map(({ type }) => type.kind[0]).join("")) === false;
}

function formatPosition(name: string): number {
  const plain = /[fs](print|scan)f/.test(name) ? 1 : name.includes("snprintf") ? 2 : 0;
  return plain + Number(name.endsWith("_chk"));
}

/** The text of the constant array that a call's format lies in. */
function formatOf(name: string, values: readonly Value[]): string | undefined {
  const pointer = values[formatPosition(name)];
  const array = pointer && rootOf(pointer);
  const text = array?.kind === "global" && array.constant ? array.initializer() : undefined;
  if (text?.kind !== "aggregate") return text?.kind === "zero" ? "" : undefined;
  const letters = text.elements.flatMap((each) =>
    each.kind === "int" ? String.fromCharCode(Number(each.value) & 255) : [],
  );
  return letters.length === text.elements.length && text.elements[0]?.type.size === 1n
    ? letters.join("")
    : undefined;
}

/** `%p` turns a pointer into text, and `%n` writes through one. */
function hasPlainFormat(name: string, values: readonly Value[]): boolean {
  if (!name.includes("printf")) return true;
  const format = formatOf(name, values);
  return format !== undefined && !/%[-+ #'\d$*.hlLqjzt]*[pn]/.test(format);
}

/**
 * The most that a `scanf` stores through any one argument, if it converts only numbers. The address does not show
 * this: with opaque pointers, that of a struct's first member is that of the struct.
 */
function scannedBytes(name: string, values: readonly Value[]): number | undefined {
  const format = name.includes("scanf") ? formatOf(name, values) : undefined;
  if (format === undefined || /%(?!\*?\d*(hh?|l)?[diouxefg])/i.test(format)) return undefined;
  return /%\*?\d*L/.test(format) ? 16 : /%\*?\d*l/.test(format) ? 8 : 4;
}
