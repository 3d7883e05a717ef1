// Drawing the page again from the server's HTML, without disturbing the person who is using it.
//
// A page is a tree of elements marked `data-region`. Only a region whose own HTML differs from what
// the server sent before is replaced, or one whose `data-version` differs if it has that.
import { restoreDrafts } from "./drafts.js";

const signatures = new WeakMap();
// The parts that wait for the server, each with the means to give its request up.
const fillings = new Map();
const isTyping = () => document.activeElement.matches("textarea, select, input:not([type=checkbox], [type=radio])");
let [requests, awaited] = [0, 0];

// The header tells the server that a script is asking, so a refusal comes as a notice.
export const get = (address, signal) => fetch(address, { signal, headers: { "Bushu-Action": "" } });

function childRegions(parent) {
  const own = parent.closest("[data-region]");
  return [...parent.querySelectorAll("[data-region]")].filter(each => each.parentElement.closest("[data-region]") === own);
}

function remember(root) {
  for (const region of root.querySelectorAll("[data-region]")) {
    const shell = region.cloneNode(true);
    for (const child of childRegions(shell)) child.replaceWith(`#${child.id}`);
    signatures.set(region, region.dataset.version ?? shell.outerHTML);
  }
}

function update(old, fresh, isQuiet) {
  if (signatures.get(old) === signatures.get(fresh)) {
    const theirs = childRegions(fresh);
    for (const [at, child] of childRegions(old).entries()) update(child, theirs[at], isQuiet);
    return;
  }
  const active = document.activeElement;
  const hasFocus = old.contains(active);
  // A form that changes the page as it is filled in stays, or typing would lose its place.
  if (hasFocus && (old.matches("[data-live]") || (isQuiet && isTyping() && !childRegions(old).length))) return;
  const [before, after] = [old, fresh].map(each => each.querySelectorAll("details:not(.menu)"));
  if (before.length === after.length) for (const [at, each] of after.entries()) each.open = before[at].open;
  old.replaceWith(fresh);
  for (const [part, filling] of fillings) {
    if (part.isConnected) continue;
    filling.abort();
    fillings.delete(part);
  }
  prepare(fresh);
  const next = fresh.querySelector("[data-focus]");
  if (hasFocus || (next && [document.body, document.querySelector("main")].includes(active))) {
    (next ?? document.getElementById(active.id))?.focus({ preventScroll: true });
    // The control may be gone, or lie in a menu that has closed.
    if (!fresh.contains(document.activeElement)) Object.assign(fresh, { tabIndex: -1 }).focus({ preventScroll: true });
  }
  // Below many categories, the next text would come out of sight, and be answered unread.
  if (hasFocus && !isQuiet) next?.scrollIntoView({ block: "nearest" });
}

function prepare(root) {
  restoreDrafts(root);
  // In a long text, what caught the row may lie far down its box.
  for (const box of root.querySelectorAll("[data-seeks-mark]")) {
    const mark = box.querySelector("mark.match, mark:is(.positive, .neutral, .negative)");
    if (mark) box.scrollTop = mark.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  }
  if (matchMedia("(min-width: 40rem)").matches) for (const each of root.querySelectorAll(".more-filters")) each.open = true;
  for (const part of [root, ...root.querySelectorAll("[data-load]")].filter(each => each.dataset.load)) fill(part, part.dataset.load);
}

// Put a part of a page, or the notice of its refusal, in an element. The latest request wins.
export async function fill(part, address) {
  fillings.get(part)?.abort();
  const { signal } = fillings.set(part, new AbortController()).get(part);
  const html = await get(address, signal)
    .then(async response => response.ok ? response.text() : (await response.json()).notice)
    .catch(() => document.getElementById("unanswered").innerHTML);
  if (signal.aborted) return;
  fillings.delete(part);
  part.innerHTML = html;
}

// `isQuiet` is for news from the server, which must not take a field from under the keys.
export async function show(address, isQuiet = false) {
  if (isQuiet && awaited) return;
  const request = ++requests;
  awaited++;
  const html = await fetch(address).then(response => response.text()).finally(() => awaited--);
  if (request !== requests) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  remember(fresh.body);
  Object.assign(document.body.dataset, fresh.body.dataset);
  document.title = fresh.title;
  if (fresh.body.dataset.address) history.replaceState(null, "", fresh.body.dataset.address);
  for (const region of childRegions(fresh.body)) {
    const old = document.getElementById(region.id);
    if (old) update(old, region, isQuiet);
  }
}

export function start() {
  remember(document.body);
  prepare(document.body);
  document.querySelector("[data-focus]")?.focus({ preventScroll: true });
  document.querySelector(".topic-list [aria-current]")?.scrollIntoView({ block: "nearest" });
}
