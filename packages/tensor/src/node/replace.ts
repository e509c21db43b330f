import { randomUUID } from "node:crypto";
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  openSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

/** Runs the short step during which a temporary file has a name, and so would be left behind by a signal. */
export type Shield = (step: () => void) => void;

type Pieces = Iterable<string | Uint8Array>;

function withFile(
  path: string,
  flags: string,
  mode: number | undefined,
  use: (descriptor: number) => void,
): void {
  const descriptor = openSync(path, flags, mode);
  try {
    use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function writeAll(descriptor: number, pieces: Pieces): void {
  for (const piece of pieces) writeFileSync(descriptor, piece);
}

function* contents(descriptor: number): Generator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (let done = 0, length = 1; length > 0; done += length) {
    length = readSync(descriptor, buffer, 0, buffer.length, done);
    yield buffer.subarray(0, length);
  }
}

/**
 * Replaces a file only once the new one is complete, and keeps its permissions and any symbolic link to it.
 * Making the pieces is the slow part, so they first go to a file with no name, of which no interruption leaves a trace.
 */
export function replaceFile(path: string, pieces: Pieces, shield: Shield): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing !== undefined && !existing.isFile()) {
    withFile(path, "w", undefined, (descriptor) => writeAll(descriptor, pieces));
    return;
  }
  if (existing !== undefined) accessSync(path, constants.W_OK);
  const target = existing === undefined ? path : realpathSync(path);
  const temporary = () => join(dirname(target), `.${randomUUID()}.tmp`);
  const spoolPath = temporary();
  withFile(spoolPath, "wx+", 0o600, (spool) => {
    rmSync(spoolPath);
    writeAll(spool, pieces);
    shield(() => {
      const complete = temporary();
      try {
        withFile(complete, "wx", existing?.mode, (descriptor) => {
          if (existing !== undefined) fchmodSync(descriptor, existing.mode);
          writeAll(descriptor, contents(spool));
        });
        renameSync(complete, target);
      } finally {
        rmSync(complete, { force: true });
      }
    });
  });
}

/**
 * A shield for a program that returns to the event loop soon after: a signal that would end it during the step ends
 * it then.
 */
export function deferSignals(step: () => void): void {
  const signals = (["SIGINT", "SIGTERM", "SIGHUP"] as const).filter(
    (name) => process.listenerCount(name) === 0,
  );
  const release = () => {
    for (const name of signals) process.off(name, raise);
  };
  const raise = (signal: NodeJS.Signals) => {
    release();
    process.kill(process.pid, signal);
  };
  for (const name of signals) process.on(name, raise);
  try {
    step();
  } finally {
    // The second turn of the loop comes after a poll, which delivers a pending signal.
    setImmediate(() => setImmediate(release));
  }
}
