// Files that go to the studio, by a form or a drop, and files that come back.
import { follow, newKey } from "./actions.js";
import { downloadName, isReadable } from "./dom.js";
import { sentence, tell } from "./notices.js";

async function exchange(control, address, options, form) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    const response = await fetch(address, { ...options, headers: { "Bushu-Action": newKey() } });
    if (!response.headers.has("Bushu-Notice")) return await follow({ status: response.status, ...await response.json() }, form);
    const link = document.createElement("a");
    Object.assign(link, { href: URL.createObjectURL(await response.blob()), download: downloadName(response) });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    tell(decodeURIComponent(response.headers.get("Bushu-Notice")), form);
  } catch {
    tell(sentence("unanswered"), form);
  } finally {
    control.ariaBusy = null;
  }
}

export const download = link => exchange(link, link.href);

// A form's last file, with the answers so far to the studio's questions about it.
const sent = new WeakMap();

export async function upload(form, [file, ...others]) {
  if (!file) return;
  if (others.length) return tell(sentence("one-file"), form);
  if (file.size > Number(document.body.dataset.mostBytes)) return tell(sentence("too-large"), form);
  if (!await isReadable(file)) return tell(sentence("unreadable"), form);
  sent.set(form, new FormData());
  sendAgain(form, "file", file);
}

export function sendAgain(form, name, value) {
  sent.get(form).set(name, value);
  tell("", form);
  exchange(form, form.getAttribute("action"), { method: "POST", body: sent.get(form) }, form);
}

// A file that is dropped beside the zones goes to the first.
function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  const zones = [...document.querySelectorAll(".dropzone")];
  const zone = zones.find(each => each.contains(event.target)) ?? zones[0];
  for (const each of zones) each.classList.toggle("over", each === zone && event.type === "dragover");
  if (event.type !== "drop") return;
  if (zone) upload(zone.closest("form"), [...event.dataTransfer.files]);
  else tell(sentence("no-drop"));
}

for (const kind of ["dragover", "dragleave", "drop"]) addEventListener(kind, onDrag);
