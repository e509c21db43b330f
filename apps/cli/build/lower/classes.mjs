// `#name` becomes the ordinary property "#name", which V8 finds sooner. It is then enumerable.
import { enclosing } from "./rewrite.mjs";

const isPrivate = (key) => key?.type === "PrivateIdentifier";

function privateKey({ name }, user) {
  const declares = ({ key }) => isPrivate(key) && key.name === name;
  const owner = enclosing(user, ({ type, body }) => type === "ClassBody" && body.some(declares)).parent;
  return JSON.stringify(owner.superClass ? `#${name} of ${owner.id?.name}` : `#${name}`);
}

function isSetByConstructor({ key, parent }) {
  const statements = parent.body.find(({ kind }) => kind === "constructor")?.value.body.body ?? [];
  return statements.some(
    ({ expression: { operator, left } = {} }) =>
      operator === "=" &&
      left.object?.type === "ThisExpression" &&
      !left.computed &&
      left.property.type === key.type &&
      left.property.name === key.name,
  );
}

export const classRules = {
  PrivateIdentifier: (node) => privateKey(node, node),

  MemberExpression(node, print) {
    if (!isPrivate(node.property)) return undefined;
    return `${print(node.object)}${node.optional ? "?." : ""}[${print(node.property)}]`;
  },

  /** esbuild moves fields into the constructor, but drops those without a value. */
  PropertyDefinition(node, print) {
    if (node.static || node.computed) return undefined;
    if (!node.value) return isSetByConstructor(node) ? "" : `${print(node.key)} = void 0;`;
    // V8 makes the function of `this.f = () => …` in the old generation, where it keeps all that it sees alive.
    return /Function/.test(node.value.type) ? `${print(node.key)} = (0, ${print(node.value)});` : undefined;
  },
};
