import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { formatDiagnostic } from "@x/base";
import { toDiagnostic } from "@x/driver";
import {
  type ClientCapabilities,
  createConnection,
  DidChangeWatchedFilesNotification,
  LSPErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
  TextDocuments,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { version } from "../../package.json";
import { tuneV8 } from "../input/tuning";
import { ACTION_KINDS, codeActions } from "./actions";
import { Analyses, type Run } from "./analyses";
import type { LspOptions } from "./command";
import { diagnosticsOf } from "./diagnostics";
import type { FileReport } from "./file-report";
import { hintsIn, hoverAt } from "./hints";

/** A pause in typing of this length starts the analysis. */
const TYPING_PAUSE_MS = 50;
/** The other open files wait longer: an edit seldom changes their results. */
const OTHERS_PAUSE_MS = 1500;

const WATCHED = "**/{*.{c,h,cc,cpp,cxx,hh,hpp,hxx,inc},compile_commands.json}";

/** An open file's newest analysis. `report` is the best that it has given so far. */
interface Current {
  readonly run: Run;
  report?: FileReport;
}

/** Serves until the client says `exit`, or closes the input. */
export function serve(options: LspOptions): void {
  tuneV8();
  const connection = createConnection(process.stdin, process.stdout);
  const documents = new TextDocuments(TextDocument);
  const analyses = new Analyses(options);
  const current = new Map<string, Current>();
  let client: ClientCapabilities = {};
  let lastFailure = "";

  function start(document: TextDocument, after: number): void {
    const { uri, version } = document;
    current.get(uri)?.run.cancel();
    const buffers = Object.fromEntries(documents.all().map((each) => [pathOf(each), each.getText()]));
    const state: Current = { run: analyses.start(pathOf(document), buffers, after) };
    current.set(uri, state);
    const publish = async (report: FileReport) => {
      if (current.get(uri) !== state || state.report === report) return;
      state.report = report;
      await connection.sendDiagnostics({ uri, version, diagnostics: diagnosticsOf(report) });
      if (client.workspace?.inlayHint?.refreshSupport)
        connection.languages.inlayHint.refresh().catch(() => {});
    };
    state.run.first
      .then(publish)
      .then(() => state.run.final)
      .then(publish)
      .catch((error: unknown) => {
        const message = formatDiagnostic(toDiagnostic(error));
        // A clang that can't be used fails at every edit.
        if (current.get(uri) !== state || message === lastFailure) return;
        lastFailure = message;
        connection.window.showErrorMessage(`Loopscope: ${message}`);
      });
  }

  /** Any file may include the one that changed, or call into it. */
  function restartAll(changed?: TextDocument): void {
    for (const document of documents.all())
      start(document, document === changed ? TYPING_PAUSE_MS : OTHERS_PAUSE_MS);
  }

  /** Answers from a file's report, unless the file changes before that is ready. */
  async function answer<Result>(
    uri: string,
    stage: "first" | "final",
    from: (report: FileReport, document: TextDocument) => Result | Promise<Result>,
  ): Promise<Result | null> {
    const document = documents.get(uri);
    const asked = document?.version;
    for (
      let state = current.get(uri);
      state !== undefined && document !== undefined;
      state = current.get(uri)
    ) {
      const report = (stage === "first" && state.report) || (await state.run[stage].catch(() => undefined));
      const result = await Promise.resolve(report && from(report, document)).catch((error: unknown) => {
        if (current.get(uri) === state) throw error;
      });
      if (document.version !== asked)
        throw new ResponseError(LSPErrorCodes.ContentModified, "the file has changed");
      if (current.get(uri) === state) return result ?? null;
    }
    return null;
  }

  connection.onInitialize(({ capabilities }) => {
    client = capabilities;
    return {
      serverInfo: { name: "loopscope", version },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        hoverProvider: true,
        inlayHintProvider: true,
        codeActionProvider: { codeActionKinds: ACTION_KINDS },
      },
    };
  });
  connection.onInitialized(() => {
    if (!client.workspace?.didChangeWatchedFiles?.dynamicRegistration) return;
    connection.client
      .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: WATCHED }] })
      .catch(() => {});
  });
  connection.onDidChangeWatchedFiles(({ changes }) => {
    if (changes.some(({ uri }) => documents.get(uri) === undefined)) restartAll();
  });
  connection.onShutdown(() => {
    for (const { run } of current.values()) run.cancel();
    current.clear();
    return analyses.close();
  });

  documents.onDidChangeContent(({ document }) => restartAll(document));
  documents.onDidSave(({ document }) => start(document, 0));
  documents.onDidClose(({ document: { uri } }) => {
    current.get(uri)?.run.cancel();
    current.delete(uri);
    void connection.sendDiagnostics({ uri, diagnostics: [] });
    restartAll();
  });

  connection.languages.inlayHint.on(({ textDocument, range }) =>
    answer(textDocument.uri, "first", (report) => hintsIn(report, range)),
  );
  connection.onHover(({ textDocument, position }) =>
    answer(textDocument.uri, "first", (report) => hoverAt(report, position)),
  );
  // An edit must suit the whole build, in which another file may read `errno` or call `fork`.
  connection.onCodeAction((request) =>
    answer(request.textDocument.uri, "final", (report, document) =>
      codeActions({ report, document, request, client, settings: analyses.settings }),
    ),
  );

  documents.listen(connection);
  connection.listen();
}

/** By the names that editors give to languages. */
const EXTENSIONS: Readonly<Record<string, string>> = {
  cpp: "cpp",
  fortran: "f90",
  FortranFreeForm: "f90",
  FortranFixedForm: "f",
};

/** A buffer that was never saved is given a name in the working directory. */
function pathOf({ uri, languageId }: TextDocument): string {
  if (uri.startsWith("file:")) return fileURLToPath(uri);
  return resolve(`${uri.replace(/\W+/g, "-")}.${EXTENSIONS[languageId] ?? "c"}`);
}
