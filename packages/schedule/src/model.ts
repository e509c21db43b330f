import { type Budget, type Undecided, withinBudget } from "@x/base";
import { IntegerSet, Relation, type Tuple } from "@x/presburger";
import { demand, demandList, demandNames } from "./checks";
import { type Conjunction, implies, OWN, renaming, substitute } from "./conjunction";
import { type Dependence, dependencesOf } from "./dependences";

/** A statement in a loop nest. */
export interface Statement {
  readonly name: string;
  /** The variables of the loops around it, outermost first. A tree's values use these names. */
  readonly iterators: readonly string[];
  /** Its instances, such as `[n] -> { S[i] : 0 <= i < n }`. Dimensions are matched with iterators by position. */
  readonly domain: IntegerSet | string;
}

/** What is to be scheduled. Text is in isl's notation. */
export interface Problem {
  readonly statements: readonly Statement[];
  /** Pairs of instances whose order must be kept. Only pairs of distinct instances inside the domains count. */
  readonly dependences?: Relation | string;
  /** What is known about the parameters, such as `[n] -> { : n > 0 }`. Generated loops may rely on it. */
  readonly context?: IntegerSet | string;
}

/** A {@link Problem} that has been checked and prepared, once for any number of schedules. */
export interface Model {
  readonly kind: "model";
  readonly statements: ReadonlyMap<string, Statement & { readonly domain: IntegerSet }>;
  readonly parameters: readonly string[];
  /** @hidden A conjunction that holds throughout the problem's context. */
  readonly context: Conjunction;
  /** @hidden */
  readonly dependences: readonly Dependence[];
}

function readSet(set: IntegerSet | string, field: string): IntegerSet {
  if (typeof set === "string") return IntegerSet.parse(set, field);
  demand(set instanceof IntegerSet, field, "must be an IntegerSet or text");
  return set;
}

function describe(tuple: Tuple | undefined): string {
  return tuple === undefined ? "no tuple" : `${tuple.name}[${tuple.dimensions.join(", ")}]`;
}

function fits(tuple: Tuple | undefined, statement: Statement | undefined): boolean {
  if (tuple === undefined || statement === undefined) return false;
  return tuple.name === statement.name && tuple.dimensions.length === statement.iterators.length;
}

function readStatement(statement: Statement, field: string): Statement & { domain: IntegerSet } {
  demand(typeof statement?.name === "string" && statement.name !== "", `${field}.name`, "must be a name");
  const { name, iterators } = statement;
  demandNames(iterators, `${field}.iterators`);
  const domain = readSet(statement.domain, `${field}.domain`);
  const wanted = describe({ name, dimensions: iterators });
  for (const [tuple] of domain.spaces())
    demand(fits(tuple, statement), `${field}.domain`, `has ${describe(tuple)} where ${wanted} belongs`);
  return { name, iterators, domain };
}

function readDependences(given: Relation | string, statements: Model["statements"]): Relation {
  const relation = typeof given === "string" ? Relation.parse(given, "dependences") : given;
  demand(relation instanceof Relation, "dependences", "must be a Relation or text");
  for (const tuple of relation.spaces().flat())
    demand(
      fits(tuple, statements.get(tuple.name)),
      "dependences",
      `have ${describe(tuple)}, which is no statement`,
    );
  return relation;
}

/** The constraints of the first piece that hold on all the others. */
function convexCover(context: IntegerSet, budget: Budget): Conjunction {
  const [first = [], ...others] = context.pieces().map(({ constraints, existentials }) =>
    substitute(
      constraints,
      renaming(existentials, (k) => `${OWN}p${k}`),
    ),
  );
  return first.filter((constraint) => others.every((other) => implies(other, constraint, budget)));
}

/** Checks and prepares a problem. A bad field throws an `InputError` that names it. */
export function createModel(problem: Problem, budget: Budget): Model | Undecided {
  demandList(problem?.statements, "statements");
  const list = problem.statements.map((statement, k) => readStatement(statement, `statements[${k}]`));
  demandNames(
    list.map(({ name }) => name),
    "statements",
  );
  const statements = new Map(list.map((statement) => [statement.name, statement]));
  const relation = readDependences(problem.dependences ?? Relation.empty(), statements);
  const context = readSet(problem.context ?? IntegerSet.of(undefined), "context");
  demand(context.spaces().flat().length === 0, "context", "must be a condition on parameters alone");
  demand(!context.isEmpty(), "context", "holds for no value of the parameters");

  const domains = list.map(({ domain }) => domain);
  const parameters = [...new Set([...domains, relation, context].flatMap((set) => set.parameters))];
  for (const name of parameters)
    demand(!name.startsWith(OWN), `the parameter ${name}`, `may not begin with ${OWN}`);
  list.forEach(({ iterators }, k) => {
    const clash = iterators.find((name) => parameters.includes(name));
    demand(clash === undefined, `statements[${k}].iterators`, `has ${clash}, which is also a parameter`);
  });

  return withinBudget((): Model => {
    const known = convexCover(context, budget);
    const instances = IntegerSet.empty().union(...domains);
    const dependences = dependencesOf(relation, instances, known, budget);
    return { kind: "model", statements, parameters, context: known, dependences };
  });
}
