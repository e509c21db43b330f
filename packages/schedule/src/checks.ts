// Checks on the records that callers pass in. Each names the bad field.

import { InputError, Polynomial } from "@x/base";
import type { Model } from "./model";
import type { QuasiAffine } from "./quasi-affine";
import type { Member, ScheduleTree } from "./tree";

export function demand(holds: unknown, field: string, fault: string): asserts holds {
  if (!holds) throw new InputError({ message: `${field} ${fault}` });
}

export function demandList(value: unknown, field: string): void {
  demand(Array.isArray(value), field, "must be an array");
}

export function demandNames(names: readonly string[], field: string): void {
  demandList(names, field);
  names.forEach((name, k) => {
    demand(typeof name === "string" && name !== "", `${field}[${k}]`, "must be a name");
    demand(names.indexOf(name) === k, field, `has ${name} twice`);
  });
}

function checkValue(value: QuasiAffine, variables: readonly string[], field: string): void {
  demand(value?.affine instanceof Polynomial, `${field}.affine`, "must be a Polynomial");
  demand(value.affine.degree <= 1, `${field}.affine`, `is not affine: ${value.affine}`);
  const stranger = value.affine.variables().find((name) => !variables.includes(name));
  demand(stranger === undefined, field, `uses ${stranger}, which is neither an iterator nor a parameter`);
  demandList(value.floors, `${field}.floors`);
  value.floors.forEach((floor, k) => {
    const at = `${field}.floors[${k}]`;
    demand(typeof floor?.coefficient === "bigint", `${at}.coefficient`, "must be a bigint");
    demand(typeof floor.divisor === "bigint" && floor.divisor > 0n, `${at}.divisor`, "must be a bigint > 0");
    checkValue(floor.numerator, variables, `${at}.numerator`);
  });
}

function checkMember(model: Model, member: Member, statements: readonly string[], field: string): void {
  demand(
    typeof member?.values === "object" && member.values !== null,
    `${field}.values`,
    "must be an object",
  );
  const { scale = 1n, loops = "atomic" } = member;
  demand(typeof scale === "bigint" && scale !== 0n, `${field}.scale`, "must be a bigint other than 0");
  demand(loops === "atomic" || loops === "separate", `${field}.loops`, 'must be "atomic" or "separate"');
  for (const name of statements) {
    demand(Object.hasOwn(member.values, name), `${field}.values`, `has no value for ${name}`);
    const variables = [...model.statements.get(name)!.iterators, ...model.parameters];
    checkValue(member.values[name]!, variables, `${field}.values.${name}`);
  }
}

function checkNode(model: Model, tree: ScheduleTree, statements: readonly string[], field: string): void {
  switch (tree?.kind) {
    case "leaf":
      return;
    case "mark":
      demand(typeof tree.name === "string", `${field}.name`, "must be a string");
      checkNode(model, tree.child, statements, `${field}.child`);
      return;
    case "band":
      demand(
        Array.isArray(tree.members) && tree.members.length > 0,
        `${field}.members`,
        "must list a member",
      );
      for (const [k, member] of tree.members.entries())
        checkMember(model, member, statements, `${field}.members[${k}]`);
      checkNode(model, tree.child, statements, `${field}.child`);
      return;
    case "sequence": {
      demandList(tree.filters, `${field}.filters`);
      const left = new Set(statements);
      for (const [k, filter] of tree.filters.entries()) {
        const at = `${field}.filters[${k}]`;
        demandNames(filter?.statements, `${at}.statements`);
        for (const name of filter.statements)
          demand(left.delete(name), `${at}.statements`, `has ${name}, which doesn't reach this filter`);
        checkNode(model, filter.child, filter.statements, `${at}.child`);
      }
      demand(left.size === 0, `${field}.filters`, `leave out ${[...left].join(", ")}`);
      return;
    }
    default:
      demand(false, `${field}.kind`, 'must be "band", "sequence", "mark" or "leaf"');
  }
}

export function checkModel(model: Model): void {
  demand(model?.kind === "model", "model", "must come from createModel");
}

/** Throws unless the tree gives each statement of the model one place, and a value in each member above it. */
export function checkTree(model: Model, tree: ScheduleTree): void {
  checkModel(model);
  checkNode(model, tree, [...model.statements.keys()], "tree");
}
