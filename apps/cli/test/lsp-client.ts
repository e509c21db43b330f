import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { createProtocolConnection } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { bundle } from "./harness";

/** Starts the server for the length of the current test, and gives a function that opens a buffer in it. */
export async function startServer(cwd, ...args) {
  const child = spawn(process.execPath, [bundle, "lsp", "--stdio", ...args], {
    cwd,
    stdio: ["pipe", "pipe", "inherit"],
  });
  const connection = createProtocolConnection(child.stdout, child.stdin);
  const published = new Map();
  connection.onNotification(
    "textDocument/publishDiagnostics",
    (params) => void published.set(params.uri, params),
  );
  connection.listen();
  await connection.sendRequest("initialize", { processId: null, rootUri: null, capabilities: {} });
  onTestFinished(async () => {
    await connection.sendRequest("shutdown");
    await Promise.all([once(child, "exit"), connection.sendNotification("exit")]);
  });

  return (name, initial) => {
    const uri = name.includes(":") ? name : pathToFileURL(join(cwd, name)).href;
    let [text, version] = [initial, 1];
    const ask = (method, params) =>
      connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, ...params });
    const lineRange = (first, last) => ({
      start: { line: first - 1, character: 0 },
      end: { line: last - 1, character: 0 },
    });
    void connection.sendNotification("textDocument/didOpen", {
      textDocument: { uri, languageId: "c", version, text },
    });
    const buffer = {
      text: () => text,
      change(newText) {
        text = newText;
        const textDocument = { uri, version: ++version };
        void connection.sendNotification("textDocument/didChange", {
          textDocument,
          contentChanges: [{ text }],
        });
      },
      hints: async () =>
        (await ask("inlayHint", { range: lineRange(1, 1000) })).map(
          ({ position, label }) => `${position.line + 1} ${label}`,
        ),
      hover: (line, character) => ask("hover", { position: { line: line - 1, character } }),
      actions: (line, context = {}) =>
        ask("codeAction", { range: lineRange(line, line), context: { diagnostics: [], ...context } }),
      apply: ({ edit }) =>
        buffer.change(
          TextDocument.applyEdits(TextDocument.create(uri, "c", version, text), edit.changes[uri]),
        ),
      async diagnostics() {
        // They are sent before the answer to any request about the same version.
        await buffer.hints();
        return published.get(uri).diagnostics;
      },
    };
    return buffer;
  };
}
