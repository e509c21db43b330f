import { InputError } from "@x/base";
import type { IrFunction } from "@x/ir";
import type { LoadedUnit } from "./unit";

/** Whether `--function wanted` means this function. `f` stands for `ns::f<int>` too. */
export function isNamed(
  wanted: string,
  { name, linkageName }: { name: string; linkageName?: string },
): boolean {
  return (
    wanted === linkageName ||
    [name, withoutTemplateArguments(name)].some((full) => full === wanted || full.endsWith(`::${wanted}`))
  );
}

/** `ns::f` for `ns::f<int>`. */
export function withoutTemplateArguments(name: string): string {
  const shorter = name.replace(/(?<!operator)<[^<>]*>/g, "");
  return shorter === name ? name : withoutTemplateArguments(shorter);
}

/** The user's functions, or those of them that are named. A name that means nothing is an error. */
export function functionsOf(
  { module, unit, isWanted }: LoadedUnit,
  names: readonly string[] | undefined,
): IrFunction[] {
  const means = (wanted: string, fn: IrFunction) =>
    isNamed(wanted, { name: fn.subprogram()?.qualifiedName ?? fn.name, linkageName: fn.name });
  if (names === undefined) return module.functions.filter((fn) => isWanted(fn.subprogram()?.file.name));
  const missing = names.find((wanted) => !module.functions.some((fn) => means(wanted, fn)));
  if (missing !== undefined)
    throw new InputError({ file: unit.name, message: `no function named ${missing}` });
  return module.functions.filter((fn) => names.some((wanted) => means(wanted, fn)));
}
