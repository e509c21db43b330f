import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { Compartment, type Text } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import type { Diagnostic } from "@x/base";
import { splitAtColumn } from "@x/source";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { highlighting, llvm } from "../shell/syntax";
import type { ShownLoop } from "../workers/analysis";
import { badges, showBadges } from "./badges";

interface EditorProps {
  readonly source: string;
  readonly language: "c" | "llvm";
  /** Undefined while the verdicts are for another text. */
  readonly loops: readonly ShownLoop[] | undefined;
  readonly selected: string | undefined;
  readonly problems: readonly Diagnostic[];
  /** @param isReplaced Whether the edit removed most of the text. */
  onEdit(source: string, isReplaced: boolean): void;
  onSelect(loop: string): void;
}

/** Underlines the word that a problem points at. */
function marksFor(text: Text, { file, line, column, message }: Diagnostic): Mark[] {
  if (line === undefined || line < 1 || !file?.startsWith("main.")) return [];
  const { from, text: content } = text.line(Math.min(line, text.lines));
  const [before, after] = splitAtColumn(content, column ?? 1);
  const start = from + before.length;
  const length = column === undefined ? after.length : (/^(\w+|.)/u.exec(after)?.[0].length ?? 0);
  return [{ from: start, to: start + length, severity: "error", message }];
}

const syntax = new Compartment();

/** The source, with verdicts and errors in their places. Tab leaves it, as on the rest of the page. */
export function Editor(props: EditorProps): JSX.Element {
  const { source, language, loops, selected, problems } = props;
  const latest = useRef(props);
  latest.current = props;
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);

  useLayoutEffect(() => {
    const view = new EditorView({
      parent: host.current!,
      doc: latest.current.source,
      extensions: [
        lineNumbers(),
        history(),
        indentOnInput(),
        bracketMatching(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        syntax.of([]),
        badges,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Source code" }),
        EditorView.updateListener.of(({ docChanged, changes, state }) => {
          if (!docChanged || state.doc.eq(state.toText(latest.current.source))) return;
          let removed = 0;
          changes.iterChangedRanges((from, to) => {
            removed += to - from;
          });
          latest.current.onEdit(`${state.doc}`, removed > changes.length / 2);
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);
  useLayoutEffect(() => {
    const view = editor.current!;
    if (view.state.doc.eq(view.state.toText(source))) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: source },
      effects: showBadges(view.state.doc, [], undefined, latest.current.onSelect),
    });
  }, [source]);
  useLayoutEffect(
    () =>
      editor.current!.dispatch({ effects: syntax.reconfigure(highlighting(language === "c" ? c : llvm)) }),
    [language],
  );
  useLayoutEffect(() => {
    const view = editor.current!;
    const select = (id: string): void => latest.current.onSelect(id);
    if (loops !== undefined) view.dispatch({ effects: showBadges(view.state.doc, loops, selected, select) });
  }, [loops, selected]);
  useLayoutEffect(() => {
    const view = editor.current!;
    view.dispatch(
      setDiagnostics(
        view.state,
        problems.flatMap((problem) => marksFor(view.state.doc, problem)),
      ),
    );
  }, [problems]);

  return <div ref={host} class={loops === undefined ? "editor outdated" : "editor"} />;
}
