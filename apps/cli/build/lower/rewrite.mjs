import { parse } from "acorn";

/**
 * Rewrites a module's text. `rules[node.type](node, print)` gives a node's new text, or undefined to keep its form.
 * `print(node)` is the rewritten text of a node, and each node knows its `parent`.
 */
export function rewrite(code, rules) {
  function print(node) {
    const replacement = rules[node.type]?.(node, print);
    if (replacement !== undefined) return replacement;
    let [text, at] = ["", node.start];
    // In `{ a }` and `{ a = 1 }`, the key is part of the value.
    for (const child of node.children) {
      if (child.start < at) continue;
      text += code.slice(at, child.start) + print(child);
      at = child.end;
    }
    return text + code.slice(at, node.end);
  }
  return print(link(parse(code, { ecmaVersion: "latest", sourceType: "module", preserveParens: true })));
}

function link(node, parent) {
  const children = [];
  for (const value of Object.values(node)) {
    if (Array.isArray(value)) children.push(...value.filter(Boolean));
    else if (value?.type) children.push(value);
  }
  node.children = [...new Set(children)].sort((a, b) => a.start - b.start || b.end - a.end);
  node.parent = parent;
  for (const child of node.children) link(child, node);
  return node;
}

/** The innermost node around `node` that passes the test. */
export function enclosing(node, test) {
  return node.parent && (test(node.parent) ? node.parent : enclosing(node.parent, test));
}
