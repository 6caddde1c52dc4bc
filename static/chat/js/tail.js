// The "tail from:N" swap: keep an element's children before number N, and morph the rest into the new ones.
let morph;

htmx.registerExtension("tail", {
  init(api) {
    morph = api.morph;
  },

  handle_swap(style, target, fragment, { from }) {
    if (style !== "tail") return false;
    if (target.tagName === "CODE") return keepLines(target, Number(from), fragment.textContent);
    // Messages are numbered from the start of the conversation, which may not be loaded.
    const first = Number(target.firstElementChild?.dataset.depth ?? 0);
    const stale = [...target.children].slice(Math.max(0, from - first));
    const placed = [...fragment.children].map((element) => place(target, element, stale.shift()));
    for (const element of stale) element.remove();
    return placed;
  },

  // Replacing a text node's value would collapse a selection inside it; appending does not.
  htmx_before_morph_node(_, { oldNode, newNode }) {
    oldNode.childNodes.forEach((node, index) => {
      const grown = newNode.childNodes[index];
      if (node instanceof Text && grown instanceof Text) extend(node, grown.data);
    });
  },
});

function place(target, element, old) {
  if (!old) return target.appendChild(element);
  if (old.tagName !== element.tagName || old.id !== element.id) {
    old.replaceWith(element);
    return element;
  }
  const fragment = document.createDocumentFragment();
  fragment.append(element);
  morph(old, fragment, false);
  return old;
}

// A code block has lines in place of children.
function keepLines(code, count, text) {
  code.normalize();
  let end = 0;
  while (count--) end = code.firstChild.data.indexOf("\n", end) + 1;
  extend(code.firstChild, text, end);
  return [];
}

function extend(node, text, from = 0) {
  const old = node.data.slice(from);
  if (old === text) return;
  let shared = 0;
  while (shared < old.length && old[shared] === text[shared]) shared++;
  node.replaceData(from + shared, old.length - shared, text.slice(shared));
}
