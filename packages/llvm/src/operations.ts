import { addressSteps, type PureOperation, type Value } from "@x/ir";
import {
  castOps,
  floatOps,
  floatPredicates,
  integerOps,
  intPredicates,
  isValidCast,
  readFlags,
} from "./opcodes";
import { COMMA, OPEN_PAREN } from "./scanner";
import { memberType, scalarOf } from "./type-parts";
import type { ValueReader } from "./values";

/**
 * Reads what follows `opcode`, and leaves its type and flags in `values`; undefined if it names no pure operation.
 * In a constant expression the operands follow a parenthesis, and each has its type.
 */
export function readPureOperation(
  values: ValueReader,
  opcode: string,
  inExpression: boolean,
): PureOperation | undefined {
  if (opcode === "getelementptr") return readAddress(values, inExpression);
  if (opcode === "icmp" || opcode === "fcmp") return readComparison(values, opcode === "icmp", inExpression);
  const cast = castOps.get(opcode);
  if (cast) {
    open(values, inExpression);
    const source = values.typedValue();
    values.scanner.expectWord("to");
    values.type = values.readType();
    if (!isValidCast(cast, source.type, values.type)) {
      values.scanner.fail(`${cast} cannot convert ${source.type.text} to ${values.type.text}`);
    }
    return { op: cast, operands: [source] };
  }
  const binary = integerOps.get(opcode) ?? floatOps.get(opcode);
  if (binary) {
    open(values, inExpression);
    const operands = readPair(values, inExpression);
    if (scalarOf(values.type).kind !== (floatOps.has(binary) ? "float" : "int")) {
      values.scanner.fail(`${binary} cannot take ${values.type.text}`);
    }
    return { op: binary, operands };
  }
  switch (opcode) {
    case "select": {
      open(values, inExpression);
      const condition = values.typedValue();
      if (scalarOf(condition.type).text !== "i1")
        values.scanner.fail("the condition of a select must be an i1");
      values.scanner.expect(COMMA);
      return { op: "select", operands: [condition, ...readPair(values, true)] };
    }
    case "fneg":
    case "freeze":
      open(values, inExpression);
      values.type = values.readType();
      return { op: opcode === "fneg" ? "fneg" : "freeze", operands: [values.value(values.type)] };
    case "extractvalue":
    case "insertvalue":
      open(values, inExpression);
      return readMemberAccess(values, opcode === "insertvalue");
    default:
      return undefined;
  }
}

function open(values: ValueReader, inExpression: boolean): void {
  values.flags = readFlags(values.scanner);
  if (!inExpression) return;
  if (values.scanner.acceptWord("inrange")) values.scanner.skipToken();
  values.scanner.expect(OPEN_PAREN);
}

function readPair(values: ValueReader, repeatsType: boolean): [Value, Value] {
  const type = values.readType();
  const left = values.value(type);
  values.scanner.expect(COMMA);
  if (repeatsType && values.readType() !== type)
    values.scanner.fail(`both operands must be of type ${type.text}`);
  values.type = type;
  return [left, values.value(type)];
}

function readComparison(values: ValueReader, onIntegers: boolean, inExpression: boolean): PureOperation {
  const { scanner } = values;
  const { layout } = values.context;
  const flags = readFlags(scanner);
  const word = scanner.word();
  if (inExpression) scanner.expect(OPEN_PAREN);
  const operands = readPair(values, inExpression);
  const compared = values.type;
  values.flags = flags;
  values.type =
    compared.kind === "vector"
      ? layout.vector(layout.int(1), compared.length, !compared.sized)
      : layout.int(1);
  const { kind } = scalarOf(compared);
  const invalid = () => scanner.fail(`'${word}' is not a way to compare ${compared.text}`);
  if (onIntegers ? kind !== "int" && kind !== "pointer" : kind !== "float") invalid();
  return onIntegers
    ? { op: "icmp", operands, predicate: intPredicates.get(word) ?? invalid() }
    : { op: "fcmp", operands, predicate: floatPredicates.get(word) ?? invalid() };
}

function readAddress(values: ValueReader, inExpression: boolean): PureOperation {
  open(values, inExpression);
  const source = values.readType();
  const base = values.nextTypedValue();
  if (scalarOf(base.type).kind !== "pointer") values.scanner.fail("getelementptr needs a pointer");
  const indices: Value[] = [];
  while (values.acceptOperandComma()) {
    if (inExpression) values.scanner.acceptWord("inrange");
    indices.push(values.typedValue());
  }
  const operands: [Value, ...Value[]] = [base, ...indices];
  const lanes = operands.find((operand) => operand.type.kind === "vector")?.type;
  values.type =
    lanes?.kind === "vector"
      ? values.context.layout.vector(scalarOf(base.type), lanes.length, !lanes.sized)
      : base.type;
  if (lanes || !source.sized) return { op: "opaque", operands, opcode: "getelementptr", pure: true };
  const steps =
    addressSteps(source, indices) ?? values.scanner.fail(`these indices don't fit ${source.text}`);
  return { op: "getelementptr", operands, steps };
}

function readMemberAccess(values: ValueReader, inserts: boolean): PureOperation {
  const aggregate = values.typedValue();
  const member = inserts ? values.nextTypedValue() : undefined;
  const path: number[] = [];
  let type = aggregate.type;
  while (values.acceptOperandComma()) {
    const index = values.scanner.natural();
    type = memberType(type, index) ?? values.scanner.fail(`${type.text} has no member ${index}`);
    path.push(index);
  }
  if (path.length === 0 || (member && member.type !== type))
    values.scanner.expected("the index of a fitting member");
  values.type = member ? aggregate.type : type;
  return member
    ? { op: "insertvalue", operands: [aggregate, member], path }
    : { op: "extractvalue", operands: [aggregate], path };
}
