// Requests to the studio. Each gives its answer, or throws a Refusal that a user can read.
import { downloadName, element, isReadable, notesOf } from "./dom.js";
import { _, settings } from "./words.js";

export class Refusal extends Error {
  // Beside `detail`, a problem may name the `option` that would settle it, and its `choices`.
  constructor(problem, status = 0) {
    super(problem.detail);
    Object.assign(this, { problem, status });
  }
}

function address(path) {
  return `api/projects${path}${path.includes("?") ? "&" : "?"}ui_lang=${settings.uiLang}`;
}

function unanswered() {
  document.getElementById("offline").hidden = false;
  return new Refusal({ detail: _("The studio did not answer, so this was not saved.") });
}

async function checked(response) {
  document.getElementById("offline").hidden = true;
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  throw problem?.detail ? new Refusal(problem, response.status) : unanswered();
}

async function send(method, path, body) {
  const json = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(address(path), { method, ...json }).catch(() => { throw unanswered(); });
  return checked(response);
}

export async function request(method, path, body) {
  return (await send(method, path, body)).json().catch(() => { throw unanswered(); });
}

// Only XMLHttpRequest tells how much of a file has been sent.
export async function upload(path, file, fields, onProgress) {
  if (file.size > settings.maxFileBytes) {
    const megabytes = settings.maxFileBytes / 1e6;
    const detail = _("The file is over the limit of {megabytes} MB. Split it, or delete columns that you do not need.", { megabytes });
    throw new Refusal({ detail });
  }
  if (!await isReadable(file)) {
    const detail = _("{name} is a folder, or has changed since it was chosen. Choose the file again.", { name: file.name });
    throw new Refusal({ detail });
  }
  const [body, sender] = [new FormData(), new XMLHttpRequest()];
  for (const [name, value] of Object.entries({ ...fields, file })) body.set(name, value);
  await new Promise((resolve, reject) => {
    sender.open("POST", address(path));
    Object.assign(sender, { responseType: "blob", onload: resolve, onerror: () => reject(unanswered()) });
    sender.upload.onprogress = event => onProgress(event.loaded / event.total);
    sender.send(body);
  });
  const headers = ["Content-Disposition", "Bushu-Notes"].map(name => [name, sender.getResponseHeader(name) ?? ""]);
  return checked(new Response(sender.response, { status: sender.status, headers }));
}

// Hands a file to the browser, and gives its name and what the server noted of it.
export async function save(response) {
  const link = element("a");
  Object.assign(link, { href: URL.createObjectURL(await response.blob()), download: downloadName(response) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return { name: link.download, notes: notesOf(response) };
}

export const download = async path => save(await send("GET", path));
