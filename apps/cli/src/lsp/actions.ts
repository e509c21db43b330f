import type { AnalysisSettings } from "@x/driver";
import type { AdvisedLoop } from "@x/rewrite";
import {
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
  type TextEdit,
  type WorkspaceEdit,
} from "vscode-languageserver";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { FileReport } from "./file-report";
import type { Offer } from "./offer";
import { optimize, parallelize } from "./rewrites";

export const ACTION_KINDS = [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite];

/** A request for code actions, with all that answering it takes. */
export interface ActionContext {
  readonly report: FileReport;
  readonly document: TextDocument;
  readonly request: CodeActionParams;
  readonly client: ClientCapabilities;
  readonly settings: AnalysisSettings;
}

/** What can be done about the races at the start of the selection, and the loops around it. */
export async function codeActions(context: ActionContext): Promise<CodeAction[]> {
  const { report, request, settings } = context;
  const isWanted = (kind: string) =>
    request.context.only?.some((each) => `${kind}.`.startsWith(`${each}.`)) ?? true;
  const loops = report.loopsAround(request.range.start.line).map(({ loop }) => loop);
  const mayRewrite = loops.length > 0 && isWanted(CodeActionKind.RefactorRewrite);
  // Planning a nest can take seconds, so it isn't done for the light bulb, at each move of the cursor.
  const mayOptimize = mayRewrite && request.context.triggerKind !== CodeActionTriggerKind.Automatic;
  const offers = [
    ...raceFixes(report, request.range.start.line + 1),
    ...(mayRewrite ? await parallelize(report, loops) : []),
    ...(mayOptimize ? await optimize(report, loops, settings) : []),
    ...loops.flatMap((loop) => grantsFor(loop, context)),
  ];
  return [...new Map(offers.map((offer) => [offer.title, offer])).values()]
    .filter(({ kind }) => isWanted(kind))
    .map(({ title, kind, edits }) => ({ title, kind, edit: workspaceEdit(edits, context) }));
}

/** The fixes of the races on a line, or under its directive. */
function raceFixes(report: FileReport, line: number): Offer[] {
  return report.races.flatMap(({ finding, directive }) => {
    const edits = finding.fix?.edits.map((edit) => ({ ...edit, file: edit.file ?? directive.file })) ?? [];
    const isHere = [finding, directive].some((place) => place.line === line && report.isOwn(place.file));
    if (!isHere || edits.length === 0 || !edits.every(({ file }) => report.isOwn(file))) return [];
    const replacements = edits.map((edit) => ({
      range: {
        start: report.positionOf(edit.file, edit),
        end: report.positionOf(edit.file, { ...edit, column: edit.endColumn }),
      },
      newText: edit.text,
    }));
    return { title: `Fix the race: ${finding.fix!.description}`, kind: "quickfix", edits: replacements };
  });
}

/** One for each fact that a loop needs. */
function grantsFor(loop: AdvisedLoop, { report, document }: ActionContext): Offer[] {
  const lineAt = (line: number) => report.sources.at(loop.file, { line, column: 0 })?.text ?? "";
  const position = report.positionOf(loop.file, loop);
  const [indent = ""] = /^\s*/.exec(lineAt(loop.line))!;
  const newline = /\r\n?|\n/.exec(document.getText())?.[0] ?? "\n";
  // Within a macro's definition, a comment would take the rest of it along.
  if (lineAt(loop.line - 1).endsWith("\\") && loop.directive === undefined) return [];
  const opening = position.character > indent.length ? newline + indent : "";
  return loop.requires.flatMap((need) => {
    if (need.kind !== "fact" || need.granted) return [];
    const edit = {
      range: { start: position, end: position },
      newText: opening + need.comment + newline + indent,
    };
    return {
      title: `Grant ${need.fact} at line ${loop.line}: ${need.meaning}`,
      kind: CodeActionKind.QuickFix,
      edits: [edit],
    };
  });
}

/** With its version where the client can take that, so that an edit is never made to a text that has changed since. */
function workspaceEdit(
  edits: readonly TextEdit[],
  { document: { uri, version }, client }: ActionContext,
): WorkspaceEdit {
  if (!client.workspace?.workspaceEdit?.documentChanges) return { changes: { [uri]: [...edits] } };
  return { documentChanges: [{ textDocument: { uri, version }, edits: [...edits] }] };
}
