// What the page's forms and links do, and keeping up with the server. The server draws everything.
import { isActing, step, submit } from "./actions.js";
import { keepDraft } from "./drafts.js";
import { download, sendAgain, upload } from "./files.js";
import "./keys.js";
import { setOffline } from "./notices.js";
import { fill, get, show, start } from "./page.js";
import "./words.js";

const page = document.body.dataset;
const DOUBLE_CLICK = 350;
let lastClick = null;
let typingTimer;

const queryOf = form => new URLSearchParams([...new FormData(form)].filter(([name, value]) => value || name === "group"));
const go = address => show(address).catch(() => setOffline(true));

function follow(form) {
  if (form.dataset.preview) fill(form.querySelector("output"), `${form.dataset.preview}?${queryOf(form)}`);
  else if (form.checkValidity()) go(`${form.getAttribute("action")}?${queryOf(form)}`);
}

// By the second click of a pair, the next row or category may lie under the pointer, unread.
addEventListener("click", event => {
  if (!event.detail || !event.target.closest("form[method=post] button, a[data-swap]")) return;
  const isNear = lastClick && Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < 6;
  if (event.detail > 1 || (isNear && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = event;
  }
}, true);

addEventListener("click", async event => {
  const { target } = event;
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
  const language = target.closest(".languages a");
  if (language) language.search = `${location.search.replace("?", "")}&ui_lang=${new URL(language).searchParams.get("ui_lang")}`;
  if (target.closest("#undo, #redo")) step(target.closest("button").id);
  const link = target.closest("a[data-download], a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (link.hasAttribute("data-download")) return download(link);
  await go(link.href);
  const next = document.getElementById(link.dataset.swap);
  next?.focus();
  next?.closest(".open")?.scrollIntoView({ block: "nearest" });
});

addEventListener("submit", event => {
  const { target: form, submitter } = event;
  event.preventDefault();
  if (form.hasAttribute("data-live")) follow(form);
  else if (submitter?.hasAttribute("data-answer")) sendAgain(form, submitter.name, submitter.value);
  else if (!form.ariaBusy) submit(form, submitter);
});

for (const kind of ["input", "compositionend"]) {
  addEventListener(kind, ({ target: field, isComposing }) => {
    const { form } = field;
    keepDraft(field);
    if (field.dataset.resets) form.elements[field.dataset.resets]?.remove();
    if (!form?.matches("[data-live], [data-preview]")) return;
    clearTimeout(typingTimer);
    if (!isComposing) typingTimer = setTimeout(() => form.isConnected && follow(form), field.matches("select, [type=checkbox]") ? 0 : 300);
  });
}

addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  upload(target.form, [...target.files]);
  target.value = "";
});

// Progress, a retrained model and another tab's work all arrive this way.
async function poll() {
  let pause = 2000;
  try {
    if (document.hidden || isActing()) {
      pause = 600;
    } else {
      const response = await get(`${page.project}state`);
      if ([403, 404].includes(response.status)) return location.reload();
      const state = await response.json();
      setOffline(false);
      if (state.is_busy) pause = 600;
      if (response.ok && state.stamp !== page.stamp && !isActing()) await show(page.refresh, true);
    }
  } catch {
    setOffline(true);
  }
  setTimeout(poll, pause);
}

// Not every browser waits for this script, so something may have been typed already.
for (const field of document.querySelectorAll("input[autocomplete=off], textarea")) {
  if (field.value !== field.defaultValue) field.dispatchEvent(new Event("input", { bubbles: true }));
}
start();
if (page.project) setTimeout(poll, 400);
