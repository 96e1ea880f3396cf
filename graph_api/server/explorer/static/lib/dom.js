// Builds elements. A string always becomes a text node: nothing in the explorer parses HTML.

// One of these in a name would reverse the words and figures after it.
const DIRECTIONS = /[\u202a-\u202e\u2066-\u2069]/g;
const escaped = (mark) => `\\u${mark.charCodeAt(0).toString(16)}`;
const inert = (child) => (typeof child === "string" ? child.replace(DIRECTIONS, escaped) : child);

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(isShown).map(inert));
  return element;
}

export const isShown = (value) => value != null && value !== false && value !== "";

/** `h("a.button", { href }, "Text", [more])`. The attributes are optional; null and false are left out. */
export const h = (selector, ...children) => build((tag) => document.createElement(tag), selector, children);

export const svg = (selector, ...children) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, children);

export const joined = (items, separator = " · ") =>
  items.filter(isShown).flatMap((item, index) => (index ? [separator, item] : [item]));
