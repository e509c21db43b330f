// Walks one statement or initialiser for what it reads and writes, and for what it costs.

import { type Declaration, descendants, initializerOf, isLoop, type Node } from "@x/source";
import { decline, Refusal, unlessRefused } from "../../refusal";
import { bytesOf } from "../machine";
import type { Access, Work } from "../nest";
import type { Addresses } from "./addresses";
import type { Branches } from "./branches";
import type { Case } from "./cases";
import { accessorOf, bodyOf, type Call, callOf, isFromLibrary } from "./classes";
import { isInlined } from "./inlining";
import type { Place } from "./places";
import { type Binding, bind, type Scope, type Value } from "./scope";
import { assignedBy, castOf, isArithmetic, isLvalue, partsOfIf, stripped, variableOf } from "./syntax";

/** An access as it is written. */
export interface Touch {
  /** The variable, if it is one of the nest's scalars. */
  readonly target: Place | Declaration;
  /** If there are several, each place that it may be. */
  readonly cases?: readonly Case<Place>[];
  readonly mode: Access["mode"];
  readonly scope: Scope;
  /** The text that stands for it, or that holds it if it is not `isWhole`. */
  readonly node: Node;
  readonly isWhole: boolean;
  /** It is an element of a local array or struct, and its text becomes the name of `target`. */
  readonly isElement?: boolean;
  /** The cycles of the operations so far that take its value. */
  delay?: number;
}

/** In units of one addition, and in cycles. */
const COSTS = {
  integer: { operations: 1, latency: 1 },
  floating: { operations: 1, latency: 4 },
  division: { operations: 10, latency: 14 },
  call: { operations: 50, latency: 40 },
} as const;

const ARITHMETIC_CASTS =
  /^((Integral|Floating)(Cast|To(Boolean|Floating|Integral))|PointerToBoolean|NullToPointer|ToVoid)$/;
const MATHS =
  /^(__builtin_)?(sqrt|cbrt|hypot|pow|exp2?|expm1|log(2|10|1p)?|a?(sin|cos|tan)h?|atan2|erfc?|round)f?$/;
const SELECTS = /^(min|max|clamp)$/;
const ONE_INSTRUCTION = /^(__builtin_)?(l?l?abs|(fabs|fmin|fmax|fma|floor|ceil|trunc|rint|copysign)f?)$/;

export class Effects implements Work {
  readonly touches: Touch[] = [];
  /** The variables that the statement declares for itself. */
  readonly inner = new Set<Declaration>();
  operations = 0;
  latency = 0;
  floatBytes = 0;
  hasCall = false;
  mayTrap = false;
  /** The first touch of the expression that is being read. */
  #firstOperand = 0;

  constructor(
    private readonly addresses: Addresses,
    private readonly branches: Branches,
  ) {}

  /** Reads a statement that holds no loop and no jump. Gives the scope after it. */
  statement(node: Node, scope: Scope): Scope {
    if (node.kind === "DeclStmt")
      return node.children.reduce((before, each) => this.#declare(each, before), scope);
    if (node.kind === "CompoundStmt")
      node.children.reduce((before, each) => this.statement(each, before), scope);
    else if (node.kind === "IfStmt") {
      const { condition, branches } = partsOfIf(node);
      this.expression(condition, scope);
      for (const [index, branch] of branches.entries())
        this.statement(branch, this.branches.assuming(condition, index === 0, scope));
    } else if (node.kind.endsWith("Stmt") && node.kind !== "NullStmt")
      decline("this kind of statement is not moved", node);
    else if (node.kind !== "NullStmt") this.expression(node, scope);
    return scope;
  }

  expression(node: Node, scope: Scope): void {
    this.latency = Math.max(this.latency, this.#value(node, scope));
  }

  /** Notes a use of an lvalue. */
  access(expression: Node, mode: Access["mode"], scope: Scope): void {
    const { addresses } = this;
    const node = stripped(expression);
    const element = scope.call === undefined ? addresses.aggregates.elementAt(node, scope) : undefined;
    const variable = element ?? variableOf(node);
    const binding = variable && scope.bindings.get(variable);
    if (binding !== undefined && !isReference(binding.value)) {
      if (mode !== "read" && !binding.isMutable) decline(`${variable!.name} is assigned here`, node);
      return;
    }
    if (variable !== undefined && binding === undefined && addresses.variables.isConstant(variable)) return;
    const isScalar =
      variable !== undefined && binding === undefined && addresses.variables.isScalar(variable);
    if (!isArithmetic(node.type) && (isScalar || mode !== "read" || node.type!.kind !== "pointer"))
      decline(`a value of type ${node.type!.spelled} is used here`, node);
    const cases = isScalar ? [] : addresses.cases.all(() => addresses.place(node, scope));
    if (cases.length > 1 && mode !== "read")
      decline("the element that is written here has several cases", node);
    const target = isScalar ? variable : cases[0]!.value;
    if (
      mode !== "read" &&
      "root" in target &&
      target.root.kind === "variable" &&
      addresses.variables.constants().includes(target.root.name)
    )
      decline(`${target.root.name} is assigned through a pointer or a reference`, node);
    // A macro's parentheses are part of its use.
    let whole = node;
    while (!whole.isExact && whole.parent?.kind === "ParenExpr") whole = whole.parent;
    const written = whole.isExact ? whole : node;
    this.touches.push({
      target,
      cases,
      mode,
      scope,
      node: scope.call?.node ?? written,
      isWhole: scope.call === undefined,
      isElement: element !== undefined,
    });
  }

  /** Gives the cycles that the value takes once its inputs are there. */
  #value(expression: Node, scope: Scope): number {
    const outer = this.#firstOperand;
    this.#firstOperand = this.touches.length;
    const latency = this.#evaluate(stripped(expression), scope);
    this.#firstOperand = outer;
    return latency;
  }

  #evaluate(node: Node, scope: Scope): number {
    const [first, second, third] = node.children as [Node, Node, Node];
    const cast = castOf(node);
    if (/^(Integer|Floating|Character)Literal$|^(CXX(Bool|NullPtr)Literal|GNUNull)Expr$/.test(node.kind))
      return 0;
    if (node.declaration?.kind === "EnumConstantDecl" || this.#isNull(node)) return 0;
    if (node.kind === "CXXScalarValueInitExpr") return 0;
    if (node.kind === "UnaryExprOrTypeTraitExpr" && node.children.length === 0) return 0;
    if (cast === "LValueToRValue") return this.#value(first, scope);
    if (cast !== undefined) {
      if (!ARITHMETIC_CASTS.test(cast)) decline("this conversion is not followed", node);
      this.mayTrap ||= cast === "FloatingToIntegral";
      return (
        this.#value(first, scope) +
        (cast.includes("Floating") && !stripped(first).kind.endsWith("Literal")
          ? this.#spend(COSTS.floating)
          : 0)
      );
    }
    if (this.addresses.inductions.isStep(node)) return 0;
    const assigned = assignedBy(node);
    if (assigned !== undefined) {
      const latency = second === undefined ? 0 : this.#value(second, scope);
      this.access(assigned, node.operator === "=" ? "write" : "update", scope);
      return latency + (node.operator === "=" ? 0 : this.#operate(node));
    }
    if (node.kind === "ConditionalOperator" || node.operator === "&&" || node.operator === "||") {
      if (callOf(node)) decline("this operator is overloaded", node);
      const test = this.#value(first, scope);
      const arms = [second, ...(third ? [third] : [])].map((arm, index) =>
        this.#value(arm, this.branches.assuming(first, index === 0 && node.operator !== "||", scope)),
      );
      return Math.max(test, ...arms) + this.#spend(COSTS.integer);
    }
    if (node.kind === "BinaryOperator" || (node.kind === "UnaryOperator" && /^[-+!~]$/.test(node.operator!)))
      return Math.max(...node.children.map((operand) => this.#value(operand, scope))) + this.#operate(node);
    const call = callOf(node);
    if (call !== undefined) return this.#call(node, call, scope);
    if (!isLvalue(node)) decline("this kind of expression is not followed", node);
    this.access(node, "read", scope);
    return 0;
  }

  #call(node: Node, call: Call, scope: Scope): number {
    const { addresses } = this;
    const { callee, receiver, name = "" } = call;
    if (addresses.integers.sizeOfVector(node, scope) !== undefined) return 0;
    const operands = (): number =>
      Math.max(0, ...call.arguments.map((argument) => this.#value(argument, scope)));
    const takesNumbers = receiver === undefined && call.arguments.every(({ type }) => isArithmetic(type));
    if (takesNumbers && isFromLibrary(callee) && SELECTS.test(name))
      return operands() + this.#spend(COSTS.integer);
    const accessor = accessorOf(callee);
    const returned = accessor && stripped(accessor.value);
    const isElement =
      returned === undefined
        ? isLvalue(node)
        : isLvalue(castOf(returned) === "LValueToRValue" ? returned.children[0]! : returned);
    if (isElement && !(unlessRefused(() => this.access(node, "read", scope)) instanceof Refusal)) return 0;
    if (accessor !== undefined) {
      let latency = 0;
      const inside = addresses.enter(node, scope, (argument) => {
        latency = Math.max(latency, this.#value(argument, scope));
      });
      return latency + addresses.nested(node, () => this.#value(accessor.value, inside));
    }
    if (isElement) this.access(node, "read", scope);
    // A callee may assign a variable that it gets by reference, and after inlining that touches no memory.
    const takesValues = call.arguments.every(({ details }) =>
      /^p?rvalue$/.test(String(details.valueCategory)),
    );
    const written = scope.call?.node ?? node;
    const isPure = isInlined(written)
      ? isFromLibrary(callee) && (ONE_INSTRUCTION.test(name) || MATHS.test(name))
      : addresses.host.isPure(written);
    if (!takesNumbers || !takesValues || callee === undefined || !isPure)
      decline(`${name || "this call"} may have effects`, node);
    const isInstruction = isFromLibrary(callee) && ONE_INSTRUCTION.test(name);
    const isRoot = isFromLibrary(callee) && /^(__builtin_)?sqrtf?$/.test(name);
    this.mayTrap ||= !isInstruction || node.type!.kind !== "floating";
    this.hasCall ||= isFromLibrary(callee) && !isInstruction && !isRoot && call.arguments.length > 0;
    const cost = isInstruction
      ? COSTS.floating
      : this.hasCall
        ? COSTS.call
        : (costOfIntegers(callee) ?? COSTS.division);
    return operands() + this.#spend(cost);
  }

  #operate({ operator = "", type, children }: Node): number {
    const isFloating = [type, ...children.map((child) => child.type)].some(
      (each) => each?.kind === "floating",
    );
    if (type!.kind === "floating")
      this.floatBytes = Math.max(this.floatBytes, bytesOf(type!, this.addresses.host.machine));
    const isDivision = /^[/%]=?$/.test(operator);
    const isVariable = ({ kind }: Node): boolean => kind === "DeclRefExpr" || kind === "MemberExpr";
    this.hasCall ||= isDivision && !isFloating && descendants(children.at(-1)!).some(isVariable);
    const isTotal = /^([<>!=]=|[<>!~,]|[&|^]=?)$/.test(operator);
    const wraps =
      type!.isUnsigned && /^unsigned (int|long)/.test(type!.unqualified) && /^[-+*]+=?$/.test(operator);
    this.mayTrap ||= !isTotal && !wraps && type!.kind !== "floating";
    return this.#spend(isDivision ? COSTS.division : isFloating ? COSTS.floating : COSTS.integer);
  }

  #spend({ operations, latency }: { readonly operations: number; readonly latency: number }): number {
    this.operations += operations;
    for (const touch of this.touches.slice(this.#firstOperand)) touch.delay = (touch.delay ?? 0) + latency;
    return latency;
  }

  #isNull(node: Node): boolean {
    return (
      castOf(node) === "NullToPointer" ||
      (castOf(node) === "BitCast" && this.#isNull(stripped(node.children[0]!)))
    );
  }

  #declare(node: Node, scope: Scope): Scope {
    const { addresses } = this;
    const variable = plainLocal(node);
    const initializer = initializerOf(node);
    const isFixed = initializer !== undefined && !addresses.variables.assignments.has(variable);
    const found =
      isFixed || variable.type!.kind === "reference"
        ? unlessRefused(() => addresses.valueOf(variable.type!, initializer!, scope))
        : undefined;
    const value: Value = found === undefined || found instanceof Refusal ? { kind: "data" } : found;
    if (value.kind === "data" && !isArithmetic(variable.type))
      decline(`${variable.name} is not followed`, node);
    if (value.kind === "data" && initializer !== undefined) this.expression(initializer, scope);
    const binding: Binding = { value, target: { kind: "inner" }, isMutable: value.kind === "data" };
    this.inner.add(variable);
    return bind(scope, variable, binding);
  }
}

/** Of a function that only adds, compares and selects integers. */
function costOfIntegers(callee: Declaration): Pick<Work, "operations" | "latency"> | undefined {
  const nodes = bodyOf(callee)?.statements.flatMap((statement) => descendants(statement));
  const isSlow = (node: Node): boolean =>
    isLoop(node) ||
    callOf(node) !== undefined ||
    node.type?.kind === "floating" ||
    /^[/%]/.test(node.operator ?? "");
  if (nodes === undefined || nodes.some(isSlow)) return undefined;
  const count = nodes.filter(({ kind }) => kind.endsWith("Operator")).length;
  return { operations: count, latency: Math.ceil(count / 2) };
}

function isReference(value: Value): boolean {
  return value.kind === "cases" ? isReference(value.cases[0]!.value) : value.kind === "reference";
}

/** The variable of a declaration that does nothing but give it a place and a value. */
export function plainLocal(node: Node): Declaration {
  const isPlain =
    node.kind === "VarDecl" &&
    node.declaration!.storage === "automatic" &&
    !node.children.some(({ kind }) => kind.endsWith("Attr"));
  return isPlain && !node.type!.isVolatile
    ? node.declaration!
    : decline(`the declaration of ${node.name ?? "this"} is not moved`, node);
}
