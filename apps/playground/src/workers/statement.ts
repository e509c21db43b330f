import { compile, type Kernel, type Operand } from "@x/sparsify";
import { parseFormat } from "@x/tensor";
import type { SparseState } from "../state";
import { attempt } from "./outcome";

export type Statement = Pick<SparseState, "expression" | "formats" | "semiring" | "type">;

/** A tensor of a statement, and how it is stored. */
export interface FormattedOperand extends Operand {
  readonly format: string;
}

/** No format has more levels. */
const MAX_ORDER = 16;

/**
 * A format outlives the edits of its tensor, so one that fits only another order is passed over. One that fits no order
 * is a mistake in a link, and is kept for the compiler to refuse.
 */
function chosenFormat({ formats }: Statement, { name, order }: Operand): string | undefined {
  if (!Object.hasOwn(formats, name)) return undefined;
  const fits = (length: number): boolean =>
    attempt(() => parseFormat(formats[name]!, length)).problems === undefined;
  const isKnown = Array.from({ length: MAX_ORDER }, (_, at) => at + 1).some(fits);
  return fits(order) || (!isKnown && order > 0) ? formats[name] : undefined;
}

/** The statement's tensors. The output has no format if the compiler is to choose one. */
export function operandsOf(statement: Statement): {
  output: Operand & { readonly format: string | undefined };
  inputs: FormattedOperand[];
} {
  const { output, inputs } = compile(statement.expression);
  const usual = ({ order, isSubscript }: Operand): string =>
    isSubscript ? "dense" : order === 2 ? "csr" : order > 2 ? "csf" : "dense";
  return {
    output: { ...output, format: chosenFormat(statement, output) },
    inputs: inputs.map((input) => ({
      ...input,
      format: chosenFormat(statement, input) ?? usual(input),
    })),
  };
}

/** Throws `InputError`. */
export function kernelOf(statement: Statement): Kernel {
  const { output, inputs } = operandsOf(statement);
  const formats = [output, ...inputs].flatMap(({ name, format }) =>
    format === undefined ? [] : [[name, format]],
  );
  return compile(statement.expression, {
    formats: Object.fromEntries(formats),
    semiring: statement.semiring ?? undefined,
    type: statement.type ?? undefined,
  });
}
