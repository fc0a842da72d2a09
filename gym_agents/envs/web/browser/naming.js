// The role, name, value and states of one element, after WAI-ARIA and its mapping of HTML.

const TAG_ROLES = {
  button: "button", summary: "button", textarea: "textbox", img: "image", canvas: "canvas",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  table: "table", tr: "row", td: "cell", th: "cell", li: "listitem", nav: "navigation", form: "form",
  dialog: "dialog", fieldset: "group", progress: "progressbar", meter: "meter", iframe: "frame",
};
const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button", file: "button", checkbox: "checkbox",
  radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
};
const SAME_ROLES = { img: "image", gridcell: "cell", columnheader: "cell", rowheader: "cell", grid: "table" };
const words = (text) => new Set(text.split(" "));
const CONTROL_ROLES = words(
  "button link textbox searchbox checkbox radio switch slider spinbutton combobox option tab treeitem " +
  "menuitem menuitemcheckbox menuitemradio",
);
const STRUCTURE_ROLES = words(
  "heading image canvas table row cell listitem navigation form dialog alertdialog alert status group " +
  "progressbar meter frame listbox menu menubar tablist tabpanel tree radiogroup toolbar tooltip",
);
const SET_DIRECTLY = words("date time datetime-local month week color range");

const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const isField = (element) => ["input", "textarea", "select"].includes(element.localName);
const isEditor = (element) => element.isContentEditable && !element.parentElement?.isContentEditable;

function roleOf(element) {
  const given = element.getAttribute("role")?.trim().split(" ")[0];
  const role = SAME_ROLES[given] ?? given;
  if (CONTROL_ROLES.has(role) || STRUCTURE_ROLES.has(role)) return role;
  const tag = element.localName;
  if (tag === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "select") return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (tag === "a" && element.hasAttribute("href")) return "link";
  if (isEditor(element)) return "textbox";
  if ((role === "presentation" || role === "none") && tag !== "button") return null;
  return Object.hasOwn(TAG_ROLES, tag) ? TAG_ROLES[tag] : null;
}

function labelText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || isField(node) || node.matches("script, style")) return " ";
  const shown = [...node.childNodes].filter((child) => !child.style || getComputedStyle(child).display !== "none");
  return node.getAttribute("aria-label") ?? node.getAttribute("alt") ?? shown.map(labelText).join("");
}

// The name that an element is given, as against the one that it takes from its contents.
function givenName(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labellers = ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
  const name = tidy(labellers.map(labelText).join(" ")) || tidy(element.getAttribute("aria-label"));
  if (name) return name;
  if (element.localName === "img") return tidy(element.alt);
  if (!isField(element)) return "";
  if (["button", "submit", "reset", "image"].includes(element.type)) {
    return tidy(element.alt || element.value) || { submit: "Submit", reset: "Reset" }[element.type] || "";
  }
  return tidy([...(element.labels ?? [])].map(labelText).join(" ")) || tidy(element.title || element.placeholder);
}

const optionName = (option) => tidy(option.label || option.text);

function valueOf(element, role) {
  if (element.localName === "select") return [...element.selectedOptions].map(optionName).join(" | ");
  if (isField(element)) {
    if (["button", "checkbox", "radio", "switch"].includes(role)) return undefined;
    return element.type === "password" ? "•".repeat(element.value.length) : element.value;
  }
  if (isEditor(element)) return element.innerText.trim();
  if (["progress", "meter"].includes(element.localName)) return String(element.value);
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

const isChecked = (element) => element.checked === true || element.getAttribute("aria-checked") === "true";
const isDisabled = (element) => element.matches(":disabled, [aria-disabled=true]");

function statesOf(element) {
  const aria = (name) => element.getAttribute("aria-" + name);
  const expanded = element.localName === "summary" ? String(element.parentElement?.open) : aria("expanded");
  const isInput = element.localName === "input";
  const states = [
    isInput && (SET_DIRECTLY.has(element.type) || ["password", "file"].includes(element.type)) && element.type,
    isInput && element.type === "range" && `from ${Number(element.min || 0)} to ${Number(element.max || 100)}`,
    isChecked(element) && "checked",
    aria("selected") === "true" && "selected",
    aria("pressed") === "true" && "pressed",
    aria("current") && aria("current") !== "false" && "current",
    expanded === "true" && "expanded",
    expanded === "false" && "collapsed",
    element.multiple === true && "multiple",
    element.required === true && "required",
    element.readOnly === true && "readonly",
    (aria("invalid") === "true" || element.matches(":user-invalid")) && "invalid",
    isDisabled(element) && "disabled",
    element.getRootNode().activeElement === element && "focused",
  ];
  return states.filter(Boolean);
}

// What there is to say of an icon or a shape that has no name.
function hintOf(element, style) {
  const isShape = element.ownerSVGElement;
  const colour = isShape ? style.fill : !isField(element) && style.backgroundColor;
  const parts = [
    isShape && element.localName,
    isField(element) ? element.name || element.id : element.getAttribute("id"),
    !isField(element) && element.getAttribute("class"),
    element.localName === "img" && !element.src.startsWith("data:") && element.src.split(/[?#]/)[0].split("/").pop(),
    colour && colour.startsWith("rgb(") && colour.replaceAll(" ", ""),
  ];
  return tidy(parts.filter(Boolean).map((part) => part.slice(0, 50)).join(" "));
}
