import type { Block, Operation, Value, ValueAttributes } from "@x/ir";
import { joinValueAttributes, noAttributes } from "./attributes";
import type { InstructionReader } from "./instructions";
import { readFlags } from "./opcodes";
import { AT, CLOSE_PAREN, COMMA, OPEN_BRACKET, OPEN_PAREN, PERCENT } from "./scanner";
import { startsConstant, type ValueReader } from "./values";

/** Reads a `call` or an `invoke`, and joins its attributes with those of a direct callee. */
export function readCall(reader: InstructionReader, isInvoke: boolean): Operation {
  const { values } = reader;
  const { scanner, context } = values;
  const flags = readFlags(scanner);
  let resultAttributes = context.attributes.readValueAttributes(scanner, () =>
    context.types.startsType(scanner),
  );
  const written = values.readType();
  const type = written.kind === "function" ? written.result : written;
  const callee = readCallee(reader);

  const operands: [Value, ...Value[]] = [callee];
  const argumentAttributes: ValueAttributes[] = [];
  scanner.expect(OPEN_PAREN);
  scanner.list(CLOSE_PAREN, () => {
    if (scanner.acceptWord("...")) return;
    const argumentType = values.readType();
    const isMetadata = argumentType.text === "metadata";
    argumentAttributes.push(
      isMetadata ? noAttributes : context.attributes.readValueAttributes(scanner, startsConstant),
    );
    if (isMetadata) skipArgument(values);
    operands.push(isMetadata ? { kind: "unknown", type: argumentType } : values.value(argumentType));
  });
  let attributes = context.attributes.readFunctionAttributes(scanner);
  values.type = type;
  values.flags = flags;

  const name = callee.kind === "function" ? callee.name : "";
  if (!context.intrinsics.fits(type, operands)) {
    scanner.fail(`these arguments don't fit @${name}`);
  }
  if (scanner.peekInLine() === OPEN_BRACKET) {
    // Operand bundles may give a call any effect, except on `llvm.assume`, where they only add facts.
    if (name === "llvm.assume") {
      scanner.skipGroup();
    } else {
      const labels: Block[] = [];
      const bundled = reader.mentionedValues(labels);
      if (isInvoke) reader.successors = labels;
      return {
        op: "opaque",
        operands: [...operands, ...bundled],
        opcode: isInvoke ? "invoke" : "call",
        pure: false,
      };
    }
  }
  if (isInvoke) {
    scanner.expectWord("to");
    const normal = reader.label();
    scanner.expectWord("unwind");
    reader.successors = [normal, reader.label()];
  }
  if (callee.kind === "function") {
    attributes = context.attributes.join(attributes, callee.attributes);
    if (callee.signature.result === type)
      resultAttributes = joinValueAttributes(resultAttributes, callee.resultAttributes);
    for (const parameter of callee.arguments) {
      if (operands[parameter.id + 1]?.type !== parameter.type) break;
      argumentAttributes[parameter.id] = joinValueAttributes(
        argumentAttributes[parameter.id]!,
        parameter.attributes,
      );
    }
  }
  return { op: isInvoke ? "invoke" : "call", operands, attributes, argumentAttributes, resultAttributes };
}

/** A callee is written without its type, and may be in any address space. */
function readCallee({ values, names }: InstructionReader): Value {
  const { scanner } = values;
  const code = scanner.peek();
  if (code === AT) return values.global();
  const pointer = values.context.layout.pointer();
  if (code !== PERCENT) return values.constant(pointer);
  const name = scanner.name(PERCENT);
  const known = names.find(name);
  return known?.type.kind === "pointer" ? known : names.use(name, pointer, scanner.at);
}

/** Skips to the comma or the parenthesis that ends an argument. */
export function skipArgument({ scanner }: ValueReader): void {
  while (scanner.peek() !== COMMA && scanner.peek() !== CLOSE_PAREN) scanner.skipToken();
}
