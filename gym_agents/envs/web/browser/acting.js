// Readies an element for an action. Gives a point for the mouse, a way to type, or a refusal.

const refuse = (refusal) => ({ refusal });
const SPOTS = [0.5, 0.25, 0.75, 0.05, 0.95];

function isWithin(node, element) {
  while (node && node !== element) node = node.assignedSlot ?? node.parentNode ?? node.host;
  return Boolean(node);
}

// Finds a point at which the element is on top, in the coordinates of the top page.
function openPoint(element) {
  for (const box of element.getClientRects()) {
    for (const [across, down] of SPOTS.flatMap((down) => SPOTS.map((across) => [across, down]))) {
      let [x, y] = [box.left + across * box.width, box.top + down * box.height];
      let target = element;
      while (isWithin(target.getRootNode().elementFromPoint(x, y), target)) {
        target = target.ownerDocument.defaultView.frameElement;
        if (!target) return [x, y];
        const frame = target.getBoundingClientRect();
        [x, y] = [x + frame.left + target.clientLeft, y + frame.top + target.clientTop];
      }
    }
  }
}

function pointAt(element, number, mayScroll = true) {
  const targets = [element, ...(element.labels ?? []), ...[...element.children].slice(0, 5)];
  for (const target of targets) {
    let point = openPoint(target);
    if (!point && mayScroll) {
      target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      point = openPoint(target);
    }
    if (point) return { point };
  }
  return refuse(`Element ${number} is covered by something else, or is off the page.`);
}

function announceChange(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return {};
}

function readyToType(element, number, text) {
  const isTextField = element.localName === "textarea" ||
    (element.localName === "input" && !["button", "checkbox", "radio"].includes(INPUT_ROLES[element.type]));
  if (!isTextField && !element.isContentEditable) return refuse(`Element ${number} is not a field to type in.`);
  if (element.readOnly) return refuse(`Element ${number} is read-only.`);
  if (SET_DIRECTLY.has(element.type) || element.type === "number") {
    const trial = element.cloneNode();
    trial.value = text = text.trim();
    if (trial.value.toLowerCase() !== text.toLowerCase()) {
      const example = { date: "2026-01-31", time: "14:30", "datetime-local": "2026-01-31T14:30", month: "2026-01",
        week: "2026-W05", color: "#00ff80" }[element.type] ?? (element.value || "1");
      return refuse(`Element ${number} takes a value such as ${example}.`);
    }
  }
  element.focus();
  if (element.getRootNode().activeElement !== element) return refuse(`Element ${number} does not take the focus.`);
  if (SET_DIRECTLY.has(element.type)) {
    // The prototype's setter, since frameworks replace the element's own to ignore changes made by scripts.
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(element, text);
    return announceChange(element);
  }
  if (isTextField) element.select();
  else element.ownerDocument.getSelection().selectAllChildren(element);
  let wantsKeys = listensFor(window, KEY_EVENTS);
  for (let node = element; node; node = node.parentNode ?? node.host) wantsKeys ||= listensFor(node, KEY_EVENTS);
  return { typing: wantsKeys ? "keys" : "text" };
}

function choose(element, number, text) {
  if (element.localName !== "select") return refuse(`Element ${number} has no options. Click it instead.`);
  const options = [...element.options];
  const named = (name) =>
    options.find((option) => optionName(option) === tidy(name)) ??
    options.find((option) => optionName(option).toLowerCase() === tidy(name).toLowerCase());
  const names = element.multiple && !named(text) ? text.split("|").filter(tidy) : [text];
  for (const name of names) {
    if (!named(name)) return refuse(`Element ${number} has no option ${stringify(tidy(name).slice(0, 80))}.`);
    if (isDisabled(named(name))) return refuse(`The option ${stringify(tidy(name))} is disabled.`);
  }
  element.focus();
  element.selectedIndex = -1;
  for (const name of names) named(name).selected = true;
  return announceChange(element);
}

// The browser reports a scroll with its next frame, which may come after the step has ended.
function scrollTo(element, top, listener) {
  element.scrollTo({ top, behavior: "instant" });
  listener.dispatchEvent(new Event("scroll", { bubbles: listener === document }));
  return new Promise((resolve) => realFrame(() => realFrame(() => resolve({}))));
}

api.scrollPage = (share) => {
  const root = document.scrollingElement ?? document.documentElement;
  return scrollTo(root, share * (root.scrollHeight - innerHeight), document);
};

api.aim = (number) => numbered.has(number) && pointAt(numbered.get(number), number, false).point;

// An icon has no box until it is drawn. Scrolling to it meanwhile would make the page depend on timing.
api.aimPatiently = async (number) => {
  for (let frames = 0; frames < 10 && !api.aim(number); frames++) await new Promise(realFrame);
  return api.aim(number) || (numbered.has(number) && pointAt(numbered.get(number), number).point);
};

api.prepare = (verb, number, text) => {
  clock.begin();
  const element = numbered.get(number);
  if (!element?.isConnected) return refuse(`There is no element ${number} on this page.`);
  if (verb === "hover") return pointAt(element, number);
  if (verb === "scroll") {
    if (element.scrollHeight <= element.clientHeight) return refuse(`Element ${number} does not scroll.`);
    const { scrollTop, clientHeight, scrollHeight } = element;
    const tops = { down: scrollTop + clientHeight, up: scrollTop - clientHeight, top: 0, bottom: scrollHeight };
    return scrollTo(element, tops[text], element);
  }
  if (isDisabled(element)) return refuse(`Element ${number} is disabled.`);
  if (verb === "type" || verb === "select") {
    // A field that a person could not reach is not to be filled in either.
    const reach = hasBox(element) && !element.matches(":focus") ? pointAt(element, number) : {};
    return reach.refusal ? reach : (verb === "type" ? readyToType : choose)(element, number, text);
  }
  if (verb === "press") {
    element.focus();
    return element.matches(":focus-within") ? {} : refuse(`Element ${number} does not take the focus.`);
  }
  if (verb !== "click") {
    const role = roleOf(element) ?? "";
    if (!/checkbox|radio|switch/.test(role)) return refuse(`Element ${number} cannot be checked. Click it instead.`);
    if (isChecked(element) === (verb === "check")) return {};
    if (verb === "uncheck" && role.includes("radio")) return refuse("To uncheck a radio button, check another.");
  }
  if (element.localName === "select") return refuse(`Element ${number} is a list. Use select[${number}][option].`);
  if (element.type === "file") return refuse("Files cannot be uploaded.");
  return pointAt(element, number);
};
