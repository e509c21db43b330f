import type { Diagnostic } from "@x/base";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

interface CardProps {
  readonly title: ComponentChildren;
  /** Controls beside the title. */
  readonly tools?: ComponentChildren;
  readonly name: string;
  readonly isStale?: boolean;
  readonly children: ComponentChildren;
}

/** A titled part of a view. */
export function Card({ title, tools, name, isStale, children }: CardProps): JSX.Element {
  return (
    <section class={`card ${name}`} aria-busy={isStale}>
      <header>
        <h2>{title}</h2>
        {tools}
      </header>
      <div class="body">{children}</div>
    </section>
  );
}

interface ChoiceProps<T> {
  readonly label: string;
  readonly options: readonly (readonly [value: T, text: ComponentChildren])[];
  readonly value: T;
  onChange(value: T): void;
}

/** A row of buttons, of which one is pressed. */
export function Segments<T extends string>({ label, options, value, onChange }: ChoiceProps<T>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/** A drop-down list. */
export function Select<T>({ label, options, value, onChange }: ChoiceProps<T>): JSX.Element {
  return (
    <select
      aria-label={label}
      value={options.findIndex(([option]) => option === value)}
      onChange={({ currentTarget }) => onChange(options[currentTarget.selectedIndex]![0])}
    >
      {options.map(([option, text], at) => (
        <option key={option} value={at}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** What is wrong with an input, and any controls that mend it. */
export function Problems({
  problems,
  children,
}: {
  readonly problems: readonly Diagnostic[];
  readonly children?: ComponentChildren;
}): JSX.Element | null {
  if (problems.length === 0) return null;
  return (
    <div class="problems" role="alert">
      {problems.map(({ file, line, message, help }) => {
        const place = [file?.replace(/^main\.(c|ll)$/, ""), line && `line ${line}`]
          .filter(Boolean)
          .join(", ");
        return (
          <div key={`${place} ${message}`}>
            <strong>{place === "" ? "Error" : `Error in ${place}`}:</strong> {message}
            {help && <pre>{help}</pre>}
          </div>
        );
      })}
      {children && <div>{children}</div>}
    </div>
  );
}

interface CopyProps {
  readonly label: string;
  /** What it says afterwards. */
  readonly copied?: string;
  text(): string;
}

/** Puts text on the clipboard, and says whether that worked. */
export function CopyButton({ label, copied = "Copied", text }: CopyProps): JSX.Element {
  const [answer, setAnswer] = useState<string>();
  useEffect(() => {
    const timer = answer && setTimeout(setAnswer, 3000, undefined);
    return () => clearTimeout(timer);
  }, [answer]);
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text());
      setAnswer(copied);
    } catch {
      setAnswer("Copying is blocked");
    }
  }
  return (
    <button type="button" aria-live="polite" onClick={copy}>
      {answer ?? label}
    </button>
  );
}
