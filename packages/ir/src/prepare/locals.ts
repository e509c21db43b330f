import type { DesignatorStep, LanguageNames } from "../language/language";
import type { DebugType, DebugVariable, SourcePosition } from "../model/debug";

/** A local variable, a parameter, or one scalar member of either. Compared by identity. */
export interface Local {
  /** `sum`, or `s.n` for a member. Without debug information, the name of its `alloca`. */
  readonly name: string;
  /** For a member, `name` as the user would write it. */
  readonly spelling?: string | undefined;
  readonly variable: DebugVariable | undefined /** The type of this member, or of the whole variable. */;
  readonly type: DebugType | undefined;
  /** For a member, the variable that was split. */
  readonly whole: Local | undefined;
  /** For a member, the bytes before it. */
  readonly offset: number;
  /** It stays in memory, and the value that stands for it is its address. */
  readonly inMemory: boolean;
  /** It belongs to an inlined callee. */
  readonly inlined: boolean;
  /** The compiler made it up. */
  readonly artificial: boolean;
  /** Its declaration. */
  readonly position: SourcePosition | undefined;
}

/** A whole variable. It is in memory until it is promoted. */
export class Variable implements Local {
  readonly whole = undefined;
  readonly offset = 0;
  inMemory = true;

  constructor(
    readonly name: string,
    readonly variable: DebugVariable | undefined,
    readonly position: SourcePosition | undefined,
    readonly artificial: boolean,
    readonly inlined: boolean,
  ) {}

  get type(): DebugType | undefined {
    return this.variable?.type;
  }
}

/** The variable that debug information describes. */
export function sourceVariable(variable: DebugVariable, position: SourcePosition | undefined): Variable {
  const artificial = variable.name === "" || (variable.artificial && variable.name !== "this");
  return new Variable(variable.name, variable, position, artificial, position?.inlinedAt !== undefined);
}

/** The names that clang gives to the slots that it makes up. */
const temporaryName =
  /^(retval|coerce|saved_stack|__(vla_expr|range|begin|end))\d*$|[.-](slot|tmp|coerce|literal)|^cleanup\./;

/** A variable known only by its name in the IR. Where there is debug information, that makes it a temporary. */
export function undescribedVariable(irName: string, hasDebugInfo: boolean): Variable {
  const artificial = hasDebugInfo || temporaryName.test(irName);
  return new Variable(irName.replace(/\.addr$/, ""), undefined, undefined, artificial, false);
}

/** A scalar part of a variable. Its name is worked out on demand, since that reads debug types. */
export class Member implements Local {
  readonly variable: DebugVariable | undefined;
  readonly position: SourcePosition | undefined;
  readonly artificial: boolean;
  readonly inlined: boolean;
  inMemory = true;

  constructor(
    readonly whole: Local,
    readonly offset: number,
    private readonly bytes: number,
    private readonly names: LanguageNames,
  ) {
    this.variable = whole.variable;
    this.position = whole.position;
    this.artificial = whole.artificial;
    this.inlined = whole.inlined;
  }

  get name(): string {
    const steps = findMember(this.whole.type, this.offset, this.bytes, 0)?.steps;
    const path = steps
      ?.map((step) => ("member" in step ? `.${step.member}` : `[${step.subscript}]`))
      .join("");
    return path === undefined ? `${this.whole.name}@${this.offset}` : this.whole.name + path;
  }

  get spelling(): string | undefined {
    const steps = findMember(this.whole.type, this.offset, this.bytes, 0)?.steps;
    return steps && this.names.designator(this.whole.name, steps);
  }

  get type(): DebugType | undefined {
    return findMember(this.whole.type, this.offset, this.bytes, 0)?.type;
  }
}

const MAX_MEMBER_DEPTH = 32;

/** The scalar that fills `bytes` bytes at `offset`, and the way to it: `.points[1].x`. */
function findMember(
  type: DebugType | undefined,
  offset: number,
  bytes: number,
  depth: number,
): { steps: DesignatorStep[]; type: DebugType } | undefined {
  if (!type || offset < 0 || offset >= (type.bytes ?? bytes) || depth > MAX_MEMBER_DEPTH) return undefined;
  if (type.kind === "array") {
    const stride = type.element.bytes;
    const inner = stride ? findMember(type.element, offset % stride, bytes, depth + 1) : undefined;
    const subscript = `${Math.floor(offset / stride!) + Number(type.lower ?? 0)}`;
    return inner && { steps: [{ subscript }, ...inner.steps], type: inner.type };
  }
  if (type.kind !== "struct")
    return offset === 0 && (type.bytes ?? bytes) === bytes ? { steps: [], type } : undefined;
  for (const member of type.members) {
    const inner = member.isBitField
      ? undefined
      : findMember(member.type, offset - member.offsetBits / 8, bytes, depth + 1);
    if (inner) return member.name ? { ...inner, steps: [{ member: member.name }, ...inner.steps] } : inner;
  }
  return undefined;
}
