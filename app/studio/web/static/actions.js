// Sending actions, one after another, and this tab's own undo and redo.
import { sentDraft } from "./drafts.js";
import { sentence, setOffline, tell, tellOnNextPage } from "./notices.js";
import { show } from "./page.js";

const page = document.body.dataset;
const MOST_STEPS = 1000;
let queue = Promise.resolve();
let pending = 0;

export const isActing = () => pending > 0;
export const newKey = () => crypto.randomUUID().replaceAll("-", "").slice(0, 16);

// The keys of the actions that this tab has done, and of those that it has undone.
function steps(change) {
  const name = `steps ${page.project}`;
  const own = JSON.parse(sessionStorage.getItem(name)) ?? { undo: [], redo: [] };
  const result = change?.(own);
  sessionStorage.setItem(name, JSON.stringify({ ...own, undo: own.undo.slice(-MOST_STEPS) }));
  document.getElementById("redo")?.toggleAttribute("disabled", !own.redo.length);
  return result;
}

function enqueue(task) {
  pending++;
  queue = queue.then(task).catch(reportError).finally(() => pending--);
  return queue;
}

// With no answer, nobody knows whether it was saved. The server does one key once, so ask again.
async function untilAnswered(request) {
  for (;;) {
    try {
      const answer = await request();
      setOffline(false);
      return answer;
    } catch {
      setOffline(true);
      await new Promise(resolve => setTimeout(resolve, 1000));
    }
  }
}

function post(address, body) {
  const headers = { "Bushu-Action": newKey() };
  return untilAnswered(async () => {
    const response = await fetch(address, { method: "POST", body, headers });
    return { status: response.status, ...await response.json() };
  });
}

export async function follow(answer, form) {
  const isDone = answer.status === 200;
  if (answer.action) steps(own => Object.assign(own, { undo: [...own.undo, answer.action], redo: [] }));
  if (answer.location && new URL(answer.location, location).pathname !== location.pathname) {
    tellOnNextPage(answer.notice);
    location.assign(answer.location);
    // The form stays busy until the next page is there.
    return new Promise(resolve => addEventListener("pageshow", resolve, { once: true }));
  }
  tell(answer.notice, isDone ? null : form);
  // After a conflict, the page shows what has changed.
  if (!isDone && answer.status !== 409) return;
  const next = answer.location ?? (isDone && form?.dataset.next || page.refresh) ?? location.href;
  await untilAnswered(() => show(next));
}

export function submit(form, submitter) {
  const body = new URLSearchParams(new FormData(form, submitter));
  const address = submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const forgetDraft = sentDraft(form);
  form.ariaBusy = "true";
  enqueue(async () => {
    const answer = await post(address, body);
    if (answer.status === 200) {
      forgetDraft();
      form.dispatchEvent(new Event("saved", { bubbles: true }));
    }
    await follow(answer, form);
  }).then(() => { form.ariaBusy = null; });
}

// `verb` is "undo" or "redo".
export function step(verb) {
  enqueue(async () => {
    const action = steps(own => own[verb].at(-1));
    if (!action) return verb === "undo" && tell(sentence("no-undo"));
    const answer = await post(page.project + verb, new URLSearchParams({ action, screen: page.screen }));
    // A step that can no longer be taken back must not block those before it.
    if ([200, 409, 422].includes(answer.status)) steps(own => own[verb].pop());
    if (answer.status === 200) steps(own => own[verb === "undo" ? "redo" : "undo"].push(action));
    await follow(answer);
  });
}

steps();
