// The only way into the document. A string always becomes a text node, never markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...(Node | string)} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

/**
 * @param {string} classes
 * @param {() => void} action
 * @param {...(Node | string)} children
 */
export function button(classes, action, ...children) {
  const element = make("button", classes, ...children);
  element.type = "button";
  element.addEventListener("click", action);
  return element;
}

/**
 * A length in CSS.
 * @param {number} part
 * @param {number} whole
 */
export function portion(part, whole) {
  return `${whole > 0 ? (100 * part) / whole : 0}%`;
}

/**
 * A short horizontal bar.
 * @param {number} part
 * @param {number} whole
 * @param {string} classes
 */
export function meter(part, whole, classes = "") {
  const filled = make("span", classes);
  filled.style.width = portion(Math.abs(part), whole);
  return make("span", "meter", filled);
}

/**
 * Terms and what they stand for, without those that stand for nothing.
 * @param {[term: string, meaning: Node | string][]} entries
 */
export function definitions(entries) {
  const known = entries.filter(([, meaning]) => meaning);
  const pairs = known.flatMap(([term, meaning]) => [make("dt", "", term), make("dd", "", meaning)]);
  return make("dl", "facts", ...pairs);
}
