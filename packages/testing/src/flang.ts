import { findFlang } from "@x/flang/node";

/** Whether the tests of Fortran can run. */
export function hasFlang(): boolean {
  try {
    findFlang();
    return true;
  } catch {
    return false;
  }
}
