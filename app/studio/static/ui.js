// The parts that screens are made of.
import { Refusal } from "./api.js";
import { element } from "./dom.js";
import { _, percent } from "./words.js";

const ICONS = {
  upload: "M12 16V4m0 0L7 9m5-5 5 5M4 15v3a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2v-3",
  download: "M12 4v12m0 0-5-5m5 5 5-5M5 20h14",
  table: "M5 4h14a1 1 0 0 1 1 1v14a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1zM4 9.5h16M4 15h16M10 4v16",
  chart: "M4 4v16h16M9 16v-5m4.5 5V7M18 16v-3",
  tag: "M4 5a1 1 0 0 1 1-1h7l8 8-8 8-8-8zM8.5 8.5h.01",
  model: "M12 3 4 7.5v9L12 21l8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  search: "M10.5 17a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13zM20 20l-4.8-4.8",
  check: "M5 12.5 10 17l9-10",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  alert: "M12 21a9 9 0 1 0 0-18 9 9 0 0 0 0 18zM12 8v5m0 3h.01",
};

export function withAttributes(made, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== null && value !== undefined) made.setAttribute(name, value);
  }
  return made;
}

export function svg(tag, attributes, ...children) {
  const made = withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

// `key` names a control across redrawings, so that it keeps the focus.
export const keyed = (key, made) => withAttributes(made, { "data-key": key });

export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
  return parent;
}

// Calls `draw` only if its arguments differ from the last time.
export function ifChanged(draw) {
  let last;
  return (...values) => {
    if (last !== (last = JSON.stringify(values))) draw(...values);
  };
}

export function toast(content, tone = "") {
  const made = element("p", `toast ${tone}`, content);
  document.getElementById("toasts").replaceChildren(made);
  setTimeout(() => made.remove(), tone === "negative" ? 10_000 : 4_000);
}

export function problemNotice(text, tone = "negative") {
  return withAttributes(element("p", `notice ${tone}`, text), { role: "alert" });
}

// A refusal shows in the nearest `.problem`, or else as a toast. Gives whether the action worked.
export async function attempt(control, action) {
  if (control.ariaBusy === "true") return false;
  const place = control.closest(".has-problem")?.querySelector(".problem");
  control.ariaBusy = "true";
  try {
    place?.replaceChildren();
    await action();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (place?.isConnected) fill(place, problemNotice(error.message)).scrollIntoView({ block: "nearest" });
    else toast(error.message, "negative");
    return false;
  } finally {
    control.ariaBusy = null;
  }
}

export function button(className, content, action) {
  const made = Object.assign(element("button", className, content), { type: "button" });
  made.onclick = () => attempt(made, action);
  return made;
}

export const submitButton = (className, ...content) => element("button", className, content);
export const link = (className, content, href) => Object.assign(element("a", className, content), { href });
export const input = properties => Object.assign(element("input"), { autocomplete: "off", ...properties });
export const field = (caption, control, hint) => element("label", "field", element("span", "", caption), control, hint && element("small", "muted", hint));

export function form(className, action, ...children) {
  const made = element("form", className, children);
  made.onsubmit = event => {
    event.preventDefault();
    attempt(made, action);
  };
  return made;
}

export function select(options, value, onchange) {
  const made = element("select", "", options.map(([own, caption]) => new Option(caption, own)));
  return Object.assign(made, { value, onchange: () => onchange(made.value) });
}

// Calls `action` once typing pauses, and never in the middle of an input method's composition.
export function whenTyped(control, action, pause = 250) {
  let timer;
  const later = event => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(action, pause);
  };
  for (const kind of ["input", "compositionend"]) control.addEventListener(kind, later);
  return control;
}

export function dialog(title, ...content) {
  const opener = document.activeElement.dataset.key;
  const close = withAttributes(button("quiet icon-only", icon("close"), () => made.close()), { "aria-label": _("Close") });
  const made = element("dialog", "has-problem", element("h2", "", title), element("div", "problem"), content, close);
  withAttributes(made, { "aria-label": made.firstChild.textContent });
  made.addEventListener("close", () => {
    made.remove();
    // What opened it may have been redrawn since.
    if (document.activeElement !== document.body) return;
    const again = opener && document.querySelector(`[data-key="${CSS.escape(opener)}"]`);
    (again || document.getElementById("screen")).focus({ preventScroll: true });
  });
  document.body.append(made);
  made.showModal();
  return made;
}

export function bar(share, tone = "") {
  const made = element("span", `bar ${tone}`);
  made.style.setProperty("--share", share);
  return made;
}

// With no share, it shows only that something is going on.
export function progress(caption, share, note) {
  const isKnown = typeof share === "number";
  const meter = withAttributes(bar(share ?? 1, isKnown ? "" : "unknown"), {
    role: "progressbar", "aria-label": caption, "aria-valuenow": isKnown && Math.round(100 * share),
  });
  const figures = [isKnown && percent(share, 0), note].filter(Boolean).join(" · ");
  return element("div", "progress", element("p", "spread", element("b", "", caption), element("span", "muted", figures)), meter);
}

export function emptyState(iconName, title, text, ...actions) {
  return element("div", "empty-state", element("span", "badge", icon(iconName)), element("h2", "", title),
    text && element("p", "", text), actions.length > 0 && element("div", "row", actions));
}

export function heading(title, text, ...actions) {
  return element("header", "spread page-heading", element("div", "", element("h1", "", title), text && element("p", "muted", text)), actions);
}

export function dropzone(title, hint, receive, { multiple = false } = {}) {
  const chooser = input({ type: "file", multiple, className: "visually-hidden" });
  chooser.onchange = () => {
    receive(Array.from(chooser.files));
    chooser.value = "";
  };
  return element("label", "dropzone", chooser, element("span", "badge", icon("upload")), element("b", "", title), element("span", "muted", hint));
}

export function markedText(project, pieces, className = "") {
  return project.own("p", `user-text ${className}`, pieces.map(([text, kinds]) => kinds ? element("mark", kinds, text) : text));
}

export function rowFacts(project, row) {
  return [element("span", "", _("row {row}", { row: row.number })), row.day && element("span", "", row.day), row.group && project.own("span", "group", row.group)];
}
