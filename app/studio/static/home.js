// The first screen: a place to drop a table, and the earlier projects.
import { request, upload } from "./api.js";
import { element } from "./dom.js";
import { attempt, button, dialog, dropzone, field, fill, form, icon, input, keyed, link, progress, submitButton, withAttributes } from "./ui.js";
import { _, listed, rowCount, settings } from "./words.js";

const pathOf = id => `/${encodeURIComponent(id)}`;
const timeFormat = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });

export function homeScreen() {
  const [list, status] = [element("div"), element("div", "status")];
  const limits = { rows: settings.maxRows, megabytes: settings.maxFileBytes / 1e6 };
  const zone = dropzone(_("Drop a spreadsheet here, or click to choose"), _("Excel, CSV, JSON or text, up to {rows:,} rows and {megabytes} MB", limits), open);
  const sample = button("link", _("Try it with model-written sample reviews"), async () => {
    location.hash = pathOf((await request("POST", "/sample")).id);
  });
  let isListed = false;

  function open([file, ...others]) {
    if (!file) return;
    attempt(zone, async () => {
      const show = share => fill(status, progress(_("Opening {name}", { name: file.name }), share < 1 ? share : null,
        others.length > 0 && _("One file at a time")));
      show(0);
      const response = await upload("", file, {}, show).finally(() => fill(status));
      location.hash = pathOf((await response.json()).id);
    });
  }

  async function load() {
    const { projects, folder } = await request("GET", "");
    isListed = true;
    fill(list, projects.length ? projectList(projects, folder, load) : introduction());
  }

  const root = element("div", "home",
    element("header", "hero", element("h1", "", _("See what your texts say, and sort them your way")),
      element("p", "", _("For reviews, surveys and tickets in Chinese or Japanese. Your data never leaves this computer."))),
    element("section", "card has-problem opener", zone, status, element("div", "problem"), element("p", "muted", sample)),
    list);
  attempt(list, load);
  return { root, ondrop: open, needsServer: () => !isListed };
}

function introduction() {
  const steps = [
    ["chart", _("Understand"), _("See at once what people complain about, where, and whether it is changing.")],
    ["tag", _("Teach your categories"), _("Label a few hundred rows. A model learns as you go, and says how good it is.")],
    ["download", _("Take it away"), _("Get your own workbook back with labels, and a model for next month’s file.")],
  ];
  return element("ul", "introduction", steps.map(([name, title, text]) =>
    element("li", "", element("span", "badge", icon(name)), element("h2", "", title), element("p", "muted", text))));
}

function projectList(projects, folder, reload) {
  return element("section", "card",
    element("h2", "", _("Your projects")),
    element("p", "muted path", _("Each is one file in {folder}", { folder })),
    element("ul", "items", projects.map(each => projectItem(each, reload))));
}

function projectItem(project, reload) {
  const facts = project.problem ? [project.problem] : [
    project.file_name,
    project.rows ? rowCount(project.rows) : _("Columns not chosen yet"),
    project.labelled > 0 && _("{count:,} labelled", { count: project.labelled }),
    timeFormat.format(1000 * project.modified),
  ];
  const action = (key, caption, open) => withAttributes(
    keyed(`${key} ${project.id}`, button("quiet", caption, () => open(project, reload))), { "aria-label": listed([caption, project.name]) });
  return element("li", "project",
    element("span", `badge ${project.problem ? "negative" : ""}`, icon(project.problem ? "alert" : "table")),
    element("div", "", project.problem ? element("b", "", project.name) : link("title", project.name, `#${pathOf(project.id)}`),
      element("p", "muted facts", facts.filter(Boolean).map(fact => element("span", "", fact)))),
    element("div", "row", !project.problem && action("rename", _("Rename"), rename), action("delete", _("Delete"), remove)));
}

function rename(project, reload) {
  const name = input({ value: project.name, required: true, maxLength: settings.maxName });
  const box = dialog(_("Rename the project"), form("stack", async () => {
    await request("POST", `${pathOf(project.id)}/name`, { name: name.value });
    await reload();
    box.close();
  }, field(_("Name"), name), element("div", "actions", button("", _("Cancel"), () => box.close()), submitButton("primary", _("Rename")))));
  name.select();
}

function remove(project, reload) {
  const box = dialog(_("Delete “{name}”?", { name: project.name }),
    element("p", "", _("Its labels and categories are deleted for good. Your original file is not touched.")),
    element("div", "actions", button("", _("Cancel"), () => box.close()), button("danger", _("Delete"), async () => {
      await request("DELETE", pathOf(project.id));
      await reload();
      box.close();
    })));
}
