// What the routines of OpenMP and of the C and C++ libraries mean for races. POSIX requires those here to be
// thread-safe, apart from `rand`, which the common libraries lock.

import type { Instruction, Value } from "@x/ir";
import { type Construct, chainOf, isTask } from "./constructs";
import { calleeName } from "./frame";
import type { Cursor } from "./program";

const LOCKS: readonly (readonly [RegExp, "acquire" | "try" | "release"])[] = [
  [/^(omp_set_(nest_)?lock|pthread_(mutex|spin)_lock|mtx_lock)$/, "acquire"],
  [/^(omp_test_(nest_)?lock|pthread_(mutex|spin)_trylock|mtx_trylock)$/, "try"],
  [/^(omp_unset_(nest_)?lock|pthread_(mutex|spin)_unlock|mtx_unlock)$/, "release"],
];
const STANDARD_MUTEX = /^_ZNSt(?:3__\d)?(?:5|15recursive_)mutex\d(un)?lockEv$/;
const TOUCHES_NOTHING =
  /^(omp_(get_(?!schedule)\w+|in_\w+|is_initial_device|set_(num_threads|dynamic|nested|schedule|max_active_levels)|(init|destroy)_\w*lock\w*)|rand|random|clock|u?sleep|nanosleep|sched_yield|sched_getcpu|getpid|putchar|f?putc|fflush|l{0,2}abs|sleep_|_FortranA(Sleep|CpuTime|SystemClock\w+)|_ZNSt6chrono.*clock3nowEv)$/;
const ALLOCATES = /^(malloc|calloc|aligned_alloc|omp_alloc|_Zn[wa][jm](St11align_val_t)?)$/;
const RELEASES = /^(free|omp_free|_Zd[la]Pv\w*)$/;
/** For each, the arguments that it reads, and those that it writes. */
const BUFFERS: Readonly<Record<string, readonly [reads: readonly number[], writes: readonly number[]]>> = {
  puts: [[0], []],
  fputs: [[0], []],
  perror: [[0], []],
  fwrite: [[0], []],
  atoi: [[0], []],
  atol: [[0], []],
  atof: [[0], []],
  time: [[], [0]],
  gettimeofday: [[], [0]],
  clock_gettime: [[], [1]],
};
/** For each, the place of its format. */
const FORMATS: Readonly<Record<string, number>> = { printf: 0, fprintf: 1, sprintf: 1, snprintf: 2 };
const INSERTS = /^(_ZNSolsE|_ZStlsI|_ZNSt3__\d(13basic_ostream.*lsB?|lsB?))/;
const STANDARD_STREAM = /^_ZN?St(3__\d)?4c(out|err|log)E?$/;

/** Lowers a call of a known routine inside a team. Returns its value, or undefined if it isn't one. */
export function lowerLibraryCall(cursor: Cursor, call: Instruction, context: Construct): Value | undefined {
  // Without `omp_lib`, Fortran calls the routines by names that end in an underscore.
  const name = calleeName(call)?.replace(/(?<=^omp_\w+)_$/, "") ?? "";
  const args = call.operands.slice(1).map((each) => cursor.program.resolve(each));
  const { type } = call;
  const result = (noalias = false) =>
    cursor.call({ kind: "result", callee: name }, [], { type, result: { noalias } });
  const touch = (pointer: Value | undefined, access: "read" | "write", isText = false) => {
    if (pointer?.type.kind === "pointer" && pointer.kind !== "null") cursor.touch(pointer, access, isText);
  };
  const stream = args[0];
  if (INSERTS.test(name) && stream?.kind === "global" && STANDARD_STREAM.test(stream.name)) {
    if (!name.startsWith("_ZNSols")) touch(args[1], "read", true);
    cursor.call({ kind: "result", callee: "operator<<" }, []);
    return stream;
  }
  const mutex = STANDARD_MUTEX.exec(name);
  if (mutex !== null)
    return cursor.call({ kind: "lock", action: mutex[1] ? "release" : "acquire" }, args, { access: "read" });
  const callee = call.operands[0]!;
  if (callee.kind === "function" && callee.defined && callee.linkage !== "available_externally")
    return undefined;
  const identity = identityFor(cursor, name, context);
  if (identity !== undefined) return cursor.resize(identity, type);
  const action = LOCKS.find(([pattern]) => pattern.test(name))?.[1];
  if (action !== undefined) {
    cursor.call({ kind: "lock", action }, args.slice(0, 1), { access: "read" });
    return action === "try"
      ? cursor.call({ kind: "opaque" }, [], { type })
      : type.kind === "int"
        ? cursor.int(0, type.bits)
        : call;
  }
  if (ALLOCATES.test(name)) return result(true);
  if (name.startsWith("_FortranAio"))
    return lowerTransfer(cursor, name.slice("_FortranAio".length), args) ? result() : undefined;
  if (RELEASES.test(name)) touch(args[0], "write");
  else if (name === "rand_r" && stream !== undefined) {
    const seed = cursor.load(stream, type);
    cursor.store(stream, cursor.call({ kind: "opaque" }, [seed], { type }));
  } else if (Object.hasOwn(FORMATS, name)) {
    if (name.startsWith("s")) touch(args[0], "write", true);
    const [format, ...values] = args.slice(FORMATS[name]);
    for (const value of mayReadStrings(format) ? [format, ...values] : []) touch(value, "read", true);
  } else if (Object.hasOwn(BUFFERS, name)) {
    const [reads, writes] = BUFFERS[name]!;
    for (const index of reads) touch(args[index], "read", name !== "fwrite");
    for (const index of writes) touch(args[index], "write");
  } else if (!TOUCHES_NOTHING.test(name)) return undefined;
  return result();
}

/**
 * Notes what one step of a Fortran I/O statement reads or writes. The library locks the unit for the whole statement.
 * False for a step that may call the program's own procedures, or reach variables that it isn't given.
 */
function lowerTransfer(cursor: Cursor, step: string, [first, second]: readonly Value[]): boolean {
  const [, direction, kind] = /^(Input|Output)(\w+)/.exec(step) ?? [];
  if (
    /^(DerivedType|Namelist)/.test(kind ?? "") ||
    /^(Inquire|Get(NewUnit|IoMsg)|BeginInternalArray)/.test(step)
  )
    return false;
  // Output fills the rest of an internal file with blanks.
  if (/^BeginInternal.*Output$/.test(step)) cursor.copyBytes(first!, undefined, second!);
  else if (step.startsWith("BeginInternal")) cursor.touch(first!, "read");
  if (direction === undefined || second?.type.kind !== "pointer") return true;
  cursor.touch(
    kind === "Descriptor" ? cursor.load(second, second.type) : second,
    direction === "Input" ? "write" : "read",
  );
  return true;
}

function mayReadStrings(format: Value | undefined): boolean {
  const global = format?.kind === "expression" ? format.operands[0] : format;
  const text = global?.kind === "global" && global.constant ? global.initializer() : undefined;
  if (text?.kind !== "aggregate") return true;
  const characters = text.elements.map((each) =>
    each.kind === "int" ? String.fromCharCode(Number(each.value) & 255) : "",
  );
  return /%[^a-zA-Z%]*l?s/.test(characters.join(""));
}

/** The thread's or the team's number, or how many there are. */
function identityFor(cursor: Cursor, name: string, context: Construct): Value | undefined {
  const [, isSize, what] = /^omp_get_(?:(num)_)?(thread|team)(?:s|_num)$/.exec(name) ?? [];
  if (what === undefined) return undefined;
  const chain = chainOf(context);
  const ofLeague = what === "team";
  const team = chain.find(({ kind, level }) => kind === "team" && (!ofLeague || level === "teams"));
  if (team === undefined || team.level === "serial") return undefined;
  if (team.level === "teams" && !ofLeague) return cursor.int(isSize ? 1 : 0);
  if (isSize) return cursor.program.identities.get(team)!.size;
  const task = ofLeague ? undefined : chain.slice(0, chain.indexOf(team)).find(isTask);
  // An untied task may move to another thread.
  if (task?.directive.clauses.some((clause) => clause.name === "untied")) return undefined;
  return cursor.program.identities.get(task ?? team)!.number;
}

/** Lowers an instruction that is atomic or volatile to plain accesses. Returns its value, or undefined for any other. */
export function lowerSpecialAccess(cursor: Cursor, instruction: Instruction): Value | undefined {
  const { atomics } = cursor.program;

  if (instruction.op === "load" || instruction.op === "store") {
    if (!instruction.atomic && !instruction.volatile) return undefined;
    const [pointer, value] = instruction.operands;
    const plain = value === undefined ? cursor.load(pointer, instruction.type) : cursor.store(pointer, value);
    const ordering = instruction.atomic ? "ordering" : atomics.get(instruction);
    if (ordering !== undefined) atomics.set(plain, ordering);
    return plain;
  }
  if (instruction.op !== "opaque") return undefined;
  if (instruction.opcode === "fence") return cursor.call({ kind: "flush" }, []);
  const [pointer, ...values] = instruction.operands;
  if (!/^(atomicrmw|cmpxchg)$/.test(instruction.opcode) || pointer?.type.kind !== "pointer") return undefined;
  // The reader keeps only the values that such an instruction names, so its size is not known.
  atomics.set(cursor.touch(pointer, "write"), "ordering");
  return cursor.call({ kind: "opaque" }, values, { type: instruction.type, captures: true });
}
