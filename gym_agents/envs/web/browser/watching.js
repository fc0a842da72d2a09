// Runs before a page's own scripts. The five scripts share one scope, in which `settings` is given.
// This one learns which elements listen for what, and keeps the page in its window and its origins.

const api = {};
Object.defineProperty(globalThis, "gymAgents", { value: api });

const listen = EventTarget.prototype.addEventListener;
const stringify = JSON.stringify;

// Elements of a frame are read by the script of the top page, so the frames share its records.
const heard = (() => {
  try {
    return top.gymAgents.heard ?? new WeakMap();
  } catch {
    return new WeakMap();
  }
})();
api.heard = heard;

const POINTER_EVENTS = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
const HOVER_EVENTS = ["mouseover", "mouseenter"];
const KEY_EVENTS = ["keydown", "keypress", "keyup"];
const WATCHED_EVENTS = new Set([...POINTER_EVENTS, ...HOVER_EVENTS, ...KEY_EVENTS]);

EventTarget.prototype.addEventListener = function (type, listener) {
  if (listener && this && WATCHED_EVENTS.has(type)) heard.set(this, (heard.get(this) ?? new Set()).add(type));
  return listen.apply(this, arguments);
};

function listensFor(target, types) {
  const added = heard.get(target);
  return types.some((type) => added?.has(type) || target["on" + type]);
}

const notes = [];

function mayOpen(address) {
  const url = new URL(address, document.baseURI);
  if (settings.origins.includes(url.origin) && url.protocol !== "blob:") return true;
  if (notes.length < 5) {
    notes.push(`Blocked: ${url.protocol.startsWith("http") ? url.origin : url.protocol} is outside this task.`);
  }
  return false;
}

// The proxy is what enforces the origins. Stopping here as well keeps the page as it is, forms and all.
if (window === top && globalThis.navigation) {
  listen.call(navigation, "navigate", (event) => {
    if (event.downloadRequest !== null) {
      notes.push("Blocked: a download.");
      event.preventDefault();
    } else if (event.cancelable && !event.destination.sameDocument && !mayOpen(event.destination.url)) {
      event.preventDefault();
    }
  });
}

window.open = (address) => {
  if (address && mayOpen(address)) top.location.href = new URL(address, document.baseURI);
  return null;
};

function keepInWindow(element, attribute = "target") {
  const target = element.getAttribute(attribute) ?? document.querySelector("base[target]")?.target;
  const isFrame = (name) => document.querySelector(`iframe[name="${CSS.escape(name)}"]`);
  if (target && !["_self", "_top", "_parent"].includes(target) && !isFrame(target)) {
    element.setAttribute(attribute, "_top");
  }
}

listen.call(window, "click", (event) => {
  const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
  if (link) keepInWindow(link);
}, true);

listen.call(window, "submit", (event) => {
  keepInWindow(event.target);
  if (event.submitter?.hasAttribute("formtarget")) keepInWindow(event.submitter, "formtarget");
}, true);
