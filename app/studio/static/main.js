// The frame around the screens: addresses, the steps, and keeping up with the server.
//
// A screen is a function of the project and its address's query. It gives `root`, and may give
// `update` for a new state, `onkey` for a key pressed outside any field, and `ondrop` for files.
import { Refusal, request } from "./api.js";
import { columnsScreen } from "./columns.js";
import { acceptDrops, element } from "./dom.js";
import { finishScreen } from "./finish.js";
import { homeScreen } from "./home.js";
import { Project } from "./project.js";
import { rowsScreen } from "./rows.js";
import { summaryScreen } from "./summary.js";
import { teachScreen } from "./teach.js";
import { button, emptyState, fill, ifChanged, keyed, link, progress, toast, withAttributes } from "./ui.js";
import { _ } from "./words.js";

const STEPS = new Map([
  ["columns", [_("Columns"), columnsScreen]],
  ["summary", [_("Summary"), summaryScreen]],
  ["rows", [_("Rows"), rowsScreen]],
  ["teach", [_("Teach"), teachScreen]],
  ["finish", [_("Finish"), finishScreen]],
]);
const $ = id => document.getElementById(id);
let project = null;
let screen = {};
let step = "";
let visits = 0;

const drawFrame = ifChanged((id, name, isReady) => {
  document.title = [STEPS.get(step)?.[0], name, "bushu studio"].filter(Boolean).join(" · ");
  $("project-name").textContent = name ?? "";
  $("steps").hidden = !name;
  fill($("steps"), name && Array.from(STEPS, ([own, [caption]]) => {
    if (!isReady && own !== "columns") return element("span", "", caption);
    return withAttributes(keyed(own, link("", caption, project.href(own))), { "aria-current": own === step && "page" });
  }));
});

function update() {
  drawFrame(project?.id, project?.state?.name, project?.isReady, step);
  screen.update?.();
}

function show(next) {
  screen = next;
  for (const open of document.querySelectorAll("dialog")) open.close();
  fill($("toasts"));
  fill($("screen"), screen.root);
  update();
  scrollTo(0, 0);
  (screen.root.querySelector("[data-first]") ?? $("screen")).focus({ preventScroll: true });
}

function failure(error) {
  const actions = [button("", _("Try again"), route), link("button primary", _("All projects"), "#/")];
  return { root: element("section", "card", emptyState("alert", _("This project cannot be opened"), error.message, actions)), isFailure: true };
}

async function route() {
  const visit = ++visits;
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/s);
  const [id, asked] = path.split("/").map(part => new URLSearchParams(`_=${part}`).get("_"));
  if (!id) {
    [project, step] = [null, ""];
    return show(homeScreen());
  }
  if (project?.id !== id || !project.state) {
    const opening = project = new Project(id);
    show({ root: element("section", "card waiting", progress(_("Opening the project"))) });
    try {
      await opening.refresh();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return visit === visits && show(failure(error));
    }
    if (visit !== visits) return;
    opening.onchange = () => opening === project && update();
  }
  const usual = project.state.analysis?.is_possible ? "summary" : "teach";
  step = !project.isReady ? "columns" : STEPS.has(asked) ? asked : usual;
  if (step !== asked) history.replaceState(null, "", project.href(step));
  screen = {};
  show(STEPS.get(step)[1](project, new URLSearchParams(query)));
}

// Progress, a retrained model and another tab's work all arrive this way.
async function poll() {
  const wasOffline = !$("offline").hidden;
  try {
    if (project?.state && !document.hidden) await project.refresh();
    else if (wasOffline) await request("GET", "");
    if (wasOffline && (screen.isFailure || screen.needsServer?.())) route();
  } catch (error) {
    if (error.status === 404 && project) {
      project.state = null;
      show(failure(error));
    }
  }
}

let idleTicks = 0;
async function tick() {
  if (project?.isBusy || screen.isBusy?.() || ++idleTicks % 5 === 0) await poll();
  setTimeout(tick, 400);
}

// The Enter that ends an input method's composition must not submit, nor its Escape close a
// dialog. Safari ends the composition first, and tells that key only by its code.
addEventListener("keydown", event => {
  if ((event.isComposing || event.keyCode === 229) && ["Enter", "Escape"].includes(event.key)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

addEventListener("keydown", event => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (!isTyping && !event.isComposing && !document.querySelector("dialog")) screen.onkey?.(event);
});

acceptDrops(files => {
  if (screen.ondrop) screen.ondrop(Array.from(files));
  else toast(_("To open another file, drop it on the list of projects."));
});
for (const choice of document.querySelectorAll(".languages a")) {
  choice.onclick = () => { choice.hash = location.hash; };
}
$("skip").onclick = () => $("screen").focus();
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", poll);
route();
setTimeout(tick, 400);
