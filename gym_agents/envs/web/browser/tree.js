// Walks the visible page into a tree of named elements and runs of text, and numbers what can be acted on.

const MAX_ELEMENTS = 20000;
const MAX_DEPTH = 40;
const MAX_TEXT = 20000;
const MAX_NAME = 300;
const MAX_VALUE = 2000;
const ICON_WIDTH = 64;
const BREAK = Symbol("the edge of a block");
const NEVER_SHOWN = words("script style noscript template head title desc defs datalist");
const SHAPES = words("circle ellipse rect polygon polyline path line");

const numbers = new WeakMap();
let lastNumber = 0;
let numbered = new Map();
let budget, delegated;

function childrenOf(element) {
  if (element.localName === "iframe") return [element.contentDocument?.body].filter(Boolean);
  if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  if (element.localName === "slot" && element.assignedNodes().length) return element.assignedNodes();
  return (element.shadowRoot ?? element).childNodes;
}

// jQuery listens at an ancestor on behalf of the elements that match a selector.
function listensForItself(node) {
  const events = node.ownerDocument?.defaultView?.jQuery?._data ?? window.jQuery?._data;
  const handlers = [...POINTER_EVENTS, ...HOVER_EVENTS].flatMap((type) => events?.(node, "events")?.[type] ?? []);
  for (const { selector } of handlers) {
    if (selector) for (const match of window.jQuery?.(node).find(selector) ?? []) delegated.add(match);
  }
  return !handlers.length || handlers.some((handler) => !handler.selector);
}

function isClickable(element, style, parentStyle) {
  const listens = listensFor(element, POINTER_EVENTS) || listensFor(element, HOVER_EVENTS);
  const isOwn = listens && listensForItself(element);
  if (["body", "html"].includes(element.localName)) return false;
  if (element.localName === "label" && element.control) return false;
  return (
    isOwn || delegated.has(element) ||
    (style.cursor === "pointer" && parentStyle?.cursor !== "pointer") ||
    (element.hasAttribute("tabindex") && element.tabIndex >= 0)
  );
}

function hasBox(element) {
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

// The strokes of a mere icon say nothing.
function isPartOfFigure(element) {
  return SHAPES.has(element.localName) && element.ownerSVGElement?.getBoundingClientRect().width > ICON_WIDTH;
}

function isScrollable(element, style) {
  const scrolls = ["auto", "scroll"].includes(style.overflowY) && !["body", "html"].includes(element.localName);
  return scrolls && element.scrollHeight > element.clientHeight + 1;
}

// A styled checkbox is often hidden, and worked through its label.
function labelStandingFor(element) {
  if (!["checkbox", "radio"].includes(element.type)) return undefined;
  return [...(element.labels ?? [])].find((label) => label.checkVisibility() && hasBox(label));
}

// Joins neighbouring text within a block.
function joined(items) {
  const nodes = [];
  let run = "";
  for (const item of [...items, BREAK]) {
    if (typeof item === "string") {
      run += item;
      continue;
    }
    const name = tidy(run.slice(0, MAX_TEXT));
    if (name) nodes.push({ role: "text", name });
    if (item !== BREAK) nodes.push(item);
    run = "";
  }
  return nodes;
}

function generated(element, which) {
  const content = getComputedStyle(element, which).content;
  return /^"[^\ue000-\uf8ff]*"$/.test(content) ? content.slice(1, -1) : "";
}

function visit(element, parentStyle, out, depth, isNaming) {
  if (NEVER_SHOWN.has(element.localName) || budget-- <= 0) return;
  const style = getComputedStyle(element);
  const standIn = element.localName === "input" && labelStandingFor(element);
  if ((style.display === "none" && !standIn) || element.inert === true) return;
  if (element.getAttribute("aria-hidden") === "true" || element.hasAttribute("data-gym-agents-hide")) return;
  const isClosed = style.overflow !== "visible" && style.display !== "contents" && !hasBox(element);
  if (isClosed && !standIn && element.localName !== "body") return;

  const isVisible = style.visibility === "visible";
  const isBlock = !style.display.startsWith("inline") && style.display !== "contents";
  let role = isVisible || standIn ? roleOf(element) : null;
  const isControl = CONTROL_ROLES.has(role) || (role !== null && isField(element));
  const scrolls = isVisible && isScrollable(element, style);
  const clickable = isClickable(element, style, parentStyle) && isVisible && hasBox(element);
  const isActive = isControl || clickable || scrolls;
  if (!role && isActive) role = clickable ? "clickable" : "region";
  if (!role && isVisible && !isNaming && isPartOfFigure(element)) role = "shape";
  if (depth > MAX_DEPTH && !isControl) role = null;

  const node = role && { role };
  if (node && isActive) {
    if (!numbers.has(element)) numbers.set(element, ++lastNumber);
    numbered.set((node.number = numbers.get(element)), element);
  }
  const items = node ? [] : out;
  if (isBlock || element.localName === "br" || element.localName === "text") items.push(BREAK);
  if (!isField(element) && !isEditor(element) && depth <= 2 * MAX_DEPTH) {
    // A label's words are shown once, as the name of its field.
    const namesField = element.localName === "label" && element.control && isField(element.control) &&
      (element.control.checkVisibility() || labelStandingFor(element.control)) &&
      givenName(element.control).includes(tidy(labelText(element)));
    const naming = namesField ? "label" : isNaming || (isControl && "control");
    const showsText = isVisible && style.fontSize !== "0px" && !(naming === "label" && !node);
    const keepsLines = style.whiteSpace.startsWith("pre");
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) visit(child, style, items, depth + Boolean(node), naming);
      else if (child.nodeType !== Node.TEXT_NODE || !showsText) continue;
      else if (!keepsLines) items.push(child.data);
      else child.data.split("\n", 2000).forEach((line, index) => items.push(index ? BREAK : "", line));
    }
  }
  if (isBlock) items.push(BREAK);
  if (node) describe(node, element, style, joined(items), scrolls, out);
}

function describe(node, element, style, children, scrolls, out) {
  const isActive = node.number !== undefined;
  const contents = children.map((child) => child.name ?? "").join(" ");
  const isFlat = children.every((child) => child.number === undefined && ["text", "image"].includes(child.role));
  const isNamedByContents = CONTROL_ROLES.has(node.role) || node.role === "heading" ||
    (children.length === 1 && node.role !== "row");
  let name = givenName(element);
  if (isFlat && isNamedByContents && contents.length <= MAX_NAME && (!name || name === tidy(contents))) {
    name = tidy(contents);
    if (name) children = [];
  }
  if (!name && !children.length) {
    const drawn = isActive ? tidy(generated(element, "::before") + generated(element, "::after")) : "";
    name = tidy(element.getAttribute("title")) || drawn;
  }
  if (!isActive) {
    const isBare = ["listitem", "form", "group"].includes(node.role) && !givenName(element);
    if (isBare && children.length <= 1) return void out.push(BREAK, ...children, name, BREAK);
    const speaksAlone = ["cell", "shape", "canvas", "frame", "progressbar", "meter"].includes(node.role);
    if (!name && !children.length && !speaksAlone) return;
  }
  if (name) node.name = name.slice(0, MAX_NAME);
  else if (!children.length && (isActive || node.role === "shape")) node.hint = hintOf(element, style);
  if (children.length) node.children = children;
  node.value = valueOf(element, node.role)?.slice(0, MAX_VALUE);
  node.states = statesOf(element);
  if (scrolls) {
    const atEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 1;
    node.states.push(atEnd ? "scrolled-to-end" : element.scrollTop ? "scrolled" : "scrollable");
  }
  if (element.localName === "select") node.options = [...element.options].map(optionName);
  out.push(node);
}

api.look = async (limit, step) => {
  await clock.rest(limit, step);
  [numbered, delegated, budget] = [new Map(), new Set(), MAX_ELEMENTS];
  const items = [];
  listensForItself(document);
  // Nothing behind a modal dialog can be reached.
  const root = document.querySelector("dialog:modal") ?? document.body ?? document.documentElement;
  if (root) visit(root, null, items, 0, false);
  if (budget < 0) notes.push(`Only the first ${MAX_ELEMENTS} elements of this page are shown.`);
  const page = { url: location.href, title: document.title, tree: joined(items), notes: notes.splice(0) };
  // Some old libraries give arrays a toJSON that would turn each into a string.
  return stringify({ ...page, report: api.report?.() }, function (key, value) {
    return Array.isArray(this[key]) ? this[key] : value;
  });
};
