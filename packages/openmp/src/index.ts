export type { SourceLine } from "@x/base";
export type {
  Advice,
  AdvisedFunction,
  AdvisedLoop,
  DirectiveCheck,
  Finding,
  Sources,
} from "./advice";
export { advise, splitAtColumn } from "./advise";
export { type Decision, type SelectOptions, selectPragmas } from "./pragma/select";
export { type Clause, type Directive, parseDirective } from "./source/directive";
