import { Flag } from "./model/attributes";
import type { Operation } from "./model/operations";
import type { Type } from "./model/types";
import type { Block, Body, Instruction, Value } from "./model/values";

function quoted(name: string): string {
  if (/^([-a-zA-Z$._][-\w$.]*|\d+|"\d+")$/.test(name)) return name;
  const escaped = [...new TextEncoder().encode(name)].map((byte) =>
    byte < 32 || byte > 126 || byte === 34 || byte === 92
      ? `\\${byte.toString(16).toUpperCase().padStart(2, "0")}`
      : String.fromCharCode(byte),
  );
  return `"${escaped.join("")}"`;
}

/** A block as LLVM names it: `%for.body`. */
export function formatLabel({ name }: Block): string {
  return `%${quoted(name)}`;
}

/** An operand as LLVM prints it, without its type: `%i`, `@table`, `7`. */
export function formatOperand(value: Value): string {
  switch (value.kind) {
    case "argument":
    case "instruction":
      return `%${quoted(value.name)}`;
    case "global":
    case "alias":
    case "function":
      return `@${quoted(value.name)}`;
    case "int":
      return value.type.bits === 1 ? String(value.value !== 0n) : String(value.value);
    case "float":
      return String(value.value);
    case "aggregate":
      return `{ ${value.elements.map(typed).join(", ")} }`;
    case "expression":
      return `${opcodeOf(value, value.flags)} (${operandsOf(value, value.type)})`;
    case "zero":
      return "zeroinitializer";
    case "null":
    case "undef":
    case "poison":
    case "unknown":
      return value.kind;
  }
}

function typed(value: Value): string {
  return `${value.type.text} ${formatOperand(value)}`;
}

function opcodeOf(operation: Operation, flags: number): string {
  const shown = flags & Flag.inbounds ? flags & ~Flag.nusw : flags;
  const words = Object.entries(Flag).flatMap(([word, bit]) => (shown & bit ? [word] : []));
  if (operation.op === "icmp" || operation.op === "fcmp") words.push(operation.predicate);
  return [operation.op === "opaque" ? operation.opcode : operation.op, ...words].join(" ");
}

function operandsOf(operation: Operation, type: Type): string {
  const operands: readonly Value[] = operation.operands;
  switch (operation.op) {
    case "phi": {
      const pairs = operands.map(
        (value, k) => `[ ${formatOperand(value)}, ${formatLabel(operation.incoming[k]!)} ]`,
      );
      return `${type.text} ${pairs.join(", ")}`;
    }
    case "alloca":
      return `${operation.allocated.text}, ${typed(operation.operands[0])}`;
    case "load":
      return `${type.text}, ${typed(operation.operands[0])}`;
    case "store":
      return operands.toReversed().map(typed).join(", ");
    case "getelementptr": {
      const first = operation.steps[0];
      return [first?.kind === "index" ? first.element.text : "i8", ...operands.map(typed)].join(", ");
    }
    case "call":
    case "invoke":
      return `${type.text} ${formatOperand(operation.operands[0])}(${operands.slice(1).map(typed).join(", ")})`;
    case "extractvalue":
    case "insertvalue":
      return [...operands.map(typed), ...operation.path].join(", ");
    case "switch":
      return `${typed(operation.operands[0])} [${operation.cases.join(", ")}]`;
    default: {
      const isCast = operands.length === 1 && /ext|trunc|to|cast/.test(operation.op);
      return operands.map(typed).join(", ") + (isCast ? ` to ${type.text}` : "");
    }
  }
}

/** An instruction in a notation close to LLVM's, for people to read. */
export function formatInstruction(instruction: Instruction): string {
  const { block, name, flags, type } = instruction;
  const targets = block.instructions.at(-1) === instruction ? block.successors : [];
  const parts = [operandsOf(instruction, type), ...targets.map((target) => `label ${formatLabel(target)}`)];
  const result = name === "" ? "" : `${formatOperand(instruction)} = `;
  return `${result}${opcodeOf(instruction, flags)} ${parts.filter(Boolean).join(", ")}`.trimEnd();
}

/** A whole body, in the notation of {@link formatInstruction}. */
export function formatBody(body: Body): string {
  return body.blocks
    .flatMap((block) => [
      `${block.name}:`,
      ...block.instructions.map((each) => `  ${formatInstruction(each)}`),
    ])
    .join("\n");
}
