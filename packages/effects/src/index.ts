export type { Alias, DisjointReason } from "./alias";
export { type Access, type Effect, isFree, type Obstacle, type Size } from "./effect";
export type { BodyKnowledge, KnowledgeSource, KnownCall, TableFactKind, ValueRange } from "./knowledge";
export type { CallEffect } from "./library";
export type { MemoryObject } from "./objects";
export { ReachingWrites } from "./reaching/reaching-writes";
export { FunctionEffects } from "./standalone";
export { type ByteRange, Summaries, type Summary, type Touch } from "./summaries";
export { tagsForbidRead } from "./tags";
