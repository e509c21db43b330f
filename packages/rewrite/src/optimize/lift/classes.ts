// What the optimiser knows of C++ classes: accessors, who may name a member, and the library's arrays and strings.

import { ancestors, type Declaration, functionOf, type Node, type Type, unwrap } from "@x/source";

/** A function that the user has defined. */
export interface Body {
  readonly parameters: readonly Declaration[];
  readonly statements: readonly Node[];
}

export function bodyOf(callee: Declaration | undefined): Body | undefined {
  for (const { children } of callee?.nodes ?? []) {
    const statements = children.find(({ kind }) => kind === "CompoundStmt")?.children;
    const parameters = children
      .filter(({ kind }) => kind === "ParmVarDecl")
      .map(({ declaration }) => declaration!);
    if (statements !== undefined) return { parameters, statements };
  }
  return undefined;
}

/** A function whose body is `return value;`. */
export function accessorOf(callee: Declaration | undefined): (Body & { readonly value: Node }) | undefined {
  const body = bodyOf(callee);
  const [statement, other] = body?.statements ?? [];
  const value = statement?.kind === "ReturnStmt" && other === undefined ? statement.children[0] : undefined;
  return value && { ...body!, value };
}

/** A call, taken apart. */
export interface Call {
  readonly callee: Declaration | undefined;
  readonly name: string | undefined;
  /** The object of a method, or a pointer to it. */
  readonly receiver: Node | undefined;
  readonly arguments: readonly Node[];
}

export function callOf(node: Node): Call | undefined {
  if (!/^(CXXMember|CXXOperator)?CallExpr$/.test(node.kind)) return undefined;
  const [target, ...rest] = node.children;
  const named = unwrap(target!);
  const callee = named.declaration ?? node.declaration;
  const name = callee?.name ?? named.name;
  if (node.kind === "CXXMemberCallExpr")
    return { callee, name, receiver: named.children[0], arguments: rest };
  const isMethod = node.kind === "CXXOperatorCallExpr" && callee?.kind === "CXXMethodDecl";
  return isMethod
    ? { callee, name, receiver: rest[0], arguments: rest.slice(1) }
    : { callee, name, receiver: undefined, arguments: rest };
}

/** `std::vector<bool>` packs its elements, and another allocator may share them. */
export function isVector(type: Type | undefined): boolean {
  const match = /^(?:class )?(?:std::(?:__\w+::)?)?vector<(.*)>$/s.exec(type?.unqualified ?? "");
  let outermost = match?.[1];
  while (outermost?.match(/<[^<>]*>/)) outermost = outermost.replace(/<[^<>]*>/g, "()");
  return outermost !== undefined && !/^bool\b|,(?! ?(?:std::)?allocator\(\))/.test(outermost);
}

/** A `std::string` that can't be changed, or a view of one. In the old ABI, indexing any other may copy it. */
export function isText(type: Type | undefined): boolean {
  const name = /^(?:class )?(?:std::(?:__\w+::)?)?basic_string(_view)?<char[,>]/.exec(
    type?.unqualified ?? "",
  );
  return name !== null && (type!.isConst || name[1] !== undefined);
}

/** The length of the `std::array` whose method a call is of, if it is of one. */
export function arrayLengthOf({ callee, receiver }: Call): bigint | undefined {
  const type = receiver?.type?.kind === "pointer" ? receiver.type.element : receiver?.type;
  const length = /^(?:struct )?(?:std::(?:__\w+::)?)?array<.*, (\d+)[UL]*>$/s.exec(
    type?.unqualified ?? "",
  )?.[1];
  return length !== undefined && isFromLibrary(callee) ? BigInt(length) : undefined;
}

/** Whether a function is declared only in system headers. */
export function isFromLibrary(callee: Declaration | undefined): boolean {
  return callee === undefined || callee.nodes.length === 0;
}

function isPublic(member: Node): boolean {
  const { children, details } = member.parent!;
  const section = children
    .slice(0, children.indexOf(member))
    .findLast(({ kind }) => kind === "AccessSpecDecl");
  return section === undefined ? details.tagUsed !== "class" : section.details.access === "public";
}

/** Whether code at some place is sure to be allowed to name a member. */
export function canName(member: Node, place: Node): boolean {
  const declarations = functionOf(place)?.declaration?.nodes ?? [];
  return isPublic(member) || declarations.some((each) => ancestors(each).includes(member.parent!));
}

/** The public method that only returns a member, such as `cols` for `cols_`. */
export function getterOf(member: Declaration): string | undefined {
  return member.nodes[0]?.parent?.children.find((method) => {
    const accessor = method.kind === "CXXMethodDecl" ? accessorOf(method.declaration) : undefined;
    if (accessor === undefined || accessor.parameters.length > 0 || !isPublic(method)) return false;
    const value = unwrap(accessor.value);
    const isOwn = value.declaration === member && unwrap(value.children[0] ?? value).kind === "CXXThisExpr";
    const keepsValue = accessor.value.type?.unqualified === member.type?.unqualified;
    return (
      isOwn &&
      keepsValue &&
      method.details.virtual !== true &&
      / const( noexcept)?$/.test(method.type?.spelled ?? "")
    );
  })?.name;
}
