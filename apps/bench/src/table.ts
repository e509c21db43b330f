import { availableParallelism, cpus } from "node:os";

/** Three significant digits for a time, or a dash for what wasn't measured. */
export function figure(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return "–";
  return value >= 1000 ? Math.round(value).toLocaleString("en-US") : value.toPrecision(3);
}

export function ratio(value: number | undefined): string {
  if (value === undefined || Number.isNaN(value)) return "–";
  return value.toFixed(value < 10 ? 2 : 0);
}

/** Prints a Markdown table under a caption. */
export function printTable(
  caption: string,
  header: readonly string[],
  rows: readonly (readonly string[])[],
): void {
  const lines = [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`${caption}\n\n${lines.join("\n")}\n`);
}

export function printMachine(): void {
  console.log(
    `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, Node ${process.versions.node}.\n`,
  );
}
