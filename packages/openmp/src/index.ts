export type { SourceLine } from "@x/base";
export { checkDirectives, type Sources } from "./races/directives";
export { type Clause, type Directive, parseDirective } from "./source/directive";
