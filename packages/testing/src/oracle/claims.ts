/** The parts of a loop's report that can be checked. `@x/loop-report` fits these, and is not imported. */
export interface LoopClaim {
  readonly line: number;
  readonly column: number;
  readonly depth: number;
  readonly verdict: "parallel" | "conditional" | "carried" | "unknown";
  readonly tripCount: string | null;
  readonly private: readonly string[];
  readonly requires: readonly RequirementClaim[];
  readonly reasons: readonly { readonly message: string }[];
  readonly dependences: readonly DependenceClaim[];
}

export type RequirementClaim =
  | { readonly kind: "check"; readonly expression: string }
  | {
      readonly kind: "reduction";
      readonly operator: string;
      readonly variable: string;
      readonly atomic?: true;
      readonly places?: readonly string[];
      readonly keeps?: string;
    }
  | { readonly kind: "fact"; readonly fact: string; readonly variable: string }
  | { readonly kind: "private"; readonly variable: string; readonly last: boolean };

export interface SiteClaim {
  readonly line: number;
  readonly column: number;
}

export interface DependenceClaim {
  readonly kind: "flow" | "anti" | "output" | "scalar" | "control";
  readonly array: string | null;
  readonly source: SiteClaim;
  readonly sink: SiteClaim;
  readonly vectors: readonly (readonly string[])[];
  readonly witness: WitnessClaim | null;
  readonly remedy?: RequirementClaim;
}

export interface WitnessClaim {
  readonly values: Readonly<Record<string, string>>;
  readonly source: readonly string[];
  readonly sink: readonly string[];
  readonly pointers: readonly { readonly pointer: string; readonly base: string; readonly bytes: string }[];
  readonly memory: readonly {
    readonly base: string;
    readonly offset: string;
    readonly bytes: number;
    readonly value?: string;
  }[];
  readonly assumes: readonly unknown[];
}
