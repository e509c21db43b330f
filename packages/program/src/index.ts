export { type CombineOptions, combineSummaries } from "./combine/combine";
export { type FileFacts, NO_FACTS } from "./facts";
export { type CallProfile, type CallWork, factsAlone, ProgramKnowledge } from "./knowledge/program-knowledge";
export { symbolsMentionedBy } from "./summary/mentions";
export { type SummaryOptions, summarizeModule } from "./summary/summarize";
export type { FileSummary } from "./summary/types";
