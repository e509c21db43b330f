export type {
  Advice,
  AdvisedFunction,
  AdvisedLoop,
  DirectiveCheck,
  Finding,
  SourceLine,
  Sources,
} from "./advice";
export { advise, splitAtColumn } from "./advise";
export { type Decision, type SelectOptions, selectPragmas } from "./pragma/select";
export { type Clause, type Directive, parseDirective } from "./source/directive";
