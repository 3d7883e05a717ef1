// What to take away, and the model applied to another file.
import { Refusal, download, save, upload } from "./api.js";
import { choiceButtons, element } from "./dom.js";
import { verdict } from "./quality.js";
import { bar, button, dropzone, fill, heading, icon, ifChanged, keyed, link, problemNotice, progress, toast, withAttributes } from "./ui.js";
import { _, listed, number, percent } from "./words.js";

export function finishScreen(project) {
  const [downloads, totals, applying, jobs] = [element("ul", "items"), element("section", "card"), element("div"), element("div", "stack")];

  function apply(files) {
    if (!project.state.learning.has_model) return toast(_("There is no model yet. Label at least two rows in each of two categories."));
    for (const file of files) jobs.prepend(job(project, file));
  }

  const drawDownloads = ifChanged((hasSummary, hasLabels, hasModel) => {
    fill(downloads, downloadItems(project, hasSummary, hasLabels, hasModel));
    fill(applying, hasModel ? dropzone(_("Drop files here, or click to choose"), _("Each comes back with the columns prediction, confidence and flags."), apply, { multiple: true })
      : element("p", "empty", _("Once you have taught some categories, drop next month’s file here.")));
  });
  const drawTotals = ifChanged(() => fill(totals, totalsView(project)));
  const root = element("div", "stack",
    heading(_("Take it away"), _("Each download has every label that you have given so far.")),
    element("div", "finish",
      element("section", "card has-problem", element("h2", "", _("Downloads")), downloads, element("div", "problem")),
      element("div", "stack", totals,
        element("section", "card", element("h2", "", _("Apply the model to another file")), applying, jobs))),
    element("p", "muted path", _("Everything is saved as you go, in {path}", { path: project.state.path })));
  return {
    root,
    ondrop: apply,
    update() {
      if (!project.isReady) return;
      const { analysis, categories, labelled, learning, no_category } = project.state;
      drawDownloads(analysis.is_possible, labelled > 0, learning.has_model);
      drawTotals(categories, no_category, learning.has_model, learning.is_behind);
    },
  };
}

function downloadItems(project, hasSummary, hasLabels, hasModel) {
  const isWorkbook = Boolean(project.state.columns.sheet);
  const get = (kind, className, caption, title, isPossible) => withAttributes(keyed(kind, button(className, [icon("download"), caption], async () => {
    const { name, notes } = await download(`${project.path}/download/${kind}`);
    toast([_("Downloaded {name}", { name }), notes.map(note => element("small", "", note))]);
  })), { disabled: !isPossible, "aria-label": listed([caption, title]) });
  const item = (iconName, title, text, isPossible, kinds) => element("li", `download ${isPossible ? "" : "unavailable"}`, element("span", "badge", icon(iconName)),
    element("div", "", element("h3", "", title), element("p", "muted", text)),
    element("div", "row", kinds.map(([kind, className, caption]) => get(kind, className, caption, title, isPossible))));
  return [
    item("table", _("Your table, with the labels"), hasLabels
      ? _("The same file with new columns: each row’s label, whether a person or the model gave it, and its sentiment and topics.")
      : _("The same file with new columns: each row’s sentiment and topics, and its label once you have taught some."),
    hasSummary || hasLabels, [["table", "primary", _("Download")], ...isWorkbook ? [] : [["excel", "", _("As Excel")]]]),
    item("chart", _("The summary"), _("One web page with the charts, to send or print."), hasSummary, [["summary", "", _("Download")]]),
    item("model", _("The model"), _("A small .npz file, for “bushu predict”, “bushu serve” or Python."), hasModel, [["model", "", _("Download")]]),
    item("tag", _("The rows that you labelled"), project.state.multi_label
      ? _("A table of texts and labels, for “bushu train --multi-label”.") : _("A table of texts and labels, for “bushu train”."),
    hasLabels, [["training", "", _("Download")]]),
  ];
}

function totalsView(project) {
  const { categories, learning, multi_label, no_category, texts, labelled } = project.state;
  const title = element("h2", "", _("Your categories"));
  if (!learning.has_model) {
    if (labelled && learning.is_behind) return [title, progress(_("Learning"))];
    return [title, element("p", "muted", _("There is no model yet. Label at least two rows in each of two categories.")),
      keyed("teach", link("button", _("Teach your categories"), project.href("teach")))];
  }
  const rows = [...categories].sort((a, b) => b.total - a.total);
  if (multi_label) rows.push({ id: 0, name: _("None applies"), total: no_category });
  const most = Math.max(1, ...rows.map(each => each.total));
  return [title, element("p", "muted", _("Your own labels, and the model’s for all the other rows.")),
    element("div", "totals", rows.map(({ id, name, total }) => [project.own("span", "", name), bar(total / most, id ? "" : "none"),
      element("span", "number", keyed(`total ${id}`, project.rowsLink({ category: id }, number(total)))), element("span", "number muted", percent(total / texts))])),
    verdict(project)?.matches(".positive") ? null : verdict(project)];
}

// A file has a place of its own, so that no other file gets its options or its messages.
function job(project, file) {
  const body = element("div", "stack");
  body.ariaLive = "polite";

  async function send(options) {
    const show = share => fill(body, progress(_("Labelling"), share < 1 ? share : null));
    show(0);
    try {
      const { name, notes } = await save(await upload(`${project.path}/apply`, file, options, show));
      fill(body, element("p", "notice positive", _("Downloaded {name}", { name }), element("small", "muted", notes.at(-1))));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { detail, option, choices = [], samples = [], sheet } = error.problem;
      const captions = option === "no_header" ? [_("No header")] : choices;
      const choose = value => send({ ...options, ...sheet && { sheet }, [option]: option === "no_header" || value });
      fill(body, problemNotice(detail, captions.length ? "warning" : "negative"), element("div", "choices", choiceButtons(captions, samples, choose)));
    }
  }

  send({});
  return element("article", "stack job", element("h3", "", file.name), body);
}
