import { expect } from "vitest";

export const check = (expression) => ({ kind: "check", expression });
export const reduction = (operator, variable) => ({ kind: "reduction", operator, variable });
export const fact = (text) => ({ kind: "fact", fact: text });
export const needs = (...requires) => ({ verdict: "conditional", requires });
export const parallel = { verdict: "parallel" };
export const carried = (kind, witness = {}) => ({
  verdict: "carried",
  dependences: expect.arrayContaining([
    expect.objectContaining({ kind, witness: expect.objectContaining(witness) }),
  ]),
});
