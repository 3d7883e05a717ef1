// The rows behind a number, or those that a search finds, with their evidence.
import { element } from "./dom.js";
import { attempt, button, dialog, emptyState, field, fill, form, icon, ifChanged, input, keyed, markedText, rowFacts, select, submitButton, whenTyped, withAttributes } from "./ui.js";
import { _, confidence, listed, number, rowCount, sideName } from "./words.js";

const NO_CATEGORY = "0";
const LONG_TEXT = 400;

export function rowsScreen(project, query) {
  const filter = Object.fromEntries(query);
  let offset = Math.max(Number(filter.offset) || 0, 0);
  delete filter.offset;
  let [page, requests] = [null, 0];
  const [controls, chips, title, results] = ["filters", "row", "spread", ""].map(name => element("div", name));
  const search = input({ type: "search", value: filter.search ?? "", placeholder: _("Search the texts"), ariaLabel: _("Search the texts") });
  title.ariaLive = "polite";

  function change(changes) {
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) delete filter[name];
      else filter[name] = value;
    }
    return load(0);
  }

  function load(start = offset) {
    const request = ++requests;
    history.replaceState(null, "", project.href("rows", { ...filter, offset: start || null }));
    results.classList.add("stale");
    return attempt(element("div"), async () => {
      const answer = await project.post(`/rows?offset=${start}`, filter).finally(() => results.classList.remove("stale"));
      if (request !== requests) return;
      [page, offset] = [answer, start];
      draw();
    });
  }

  function clear() {
    search.value = "";
    search.focus();
    return change(Object.fromEntries(Object.keys(filter).map(name => [name, null])));
  }

  function draw() {
    drawControls(filter, page.topics, page.groups, project.state.categories.map(each => [each.id, each.name]));
    const isFiltered = Object.keys(filter).length > 0;
    fill(chips, otherConditions(filter).map(([caption, ...names]) => withAttributes(
      button("chip accent removable", [caption, icon("close")], () => change(Object.fromEntries(names.map(name => [name, null])))),
      { "aria-label": listed([_("Remove"), caption]) })));
    const order = input({ type: "checkbox", checked: "least_sure_first" in filter, onchange: () => change({ least_sure_first: order.checked || null }) });
    fill(title, element("div", "row", element("h1", "", rowCount(page.count)), isFiltered && button("link", _("Clear the filters"), clear)),
      element("div", "row", legend(page.rows), project.state.learning.has_model && element("label", "check", keyed("order", order), _("Least sure first"))));
    const topicNames = new Map(page.topics);
    fill(results, page.rows.length
      ? [element("ul", "items", page.rows.map(row => rowItem(project, row, topicNames))), pager()]
      : emptyState("search", _("No row matches"), project.state.analysis.is_behind && (filter.topic || filter.mark)
        ? _("The analysis is still running. Its rows appear when it is done.") : _("Try fewer words, or fewer filters.")));
  }

  const drawControls = ifChanged(() => fill(controls, filterFields(project, filter, page, change)));

  function pager() {
    const size = page.page_rows;
    const turn = (key, caption, start) => Object.assign(keyed(key, button("", caption, async () => {
      await load(start);
      scrollTo(0, 0);
      withAttributes(results, { tabindex: -1 }).focus({ preventScroll: true });
    })), { disabled: start < 0 || start >= page.count });
    return page.count > size && element("div", "pager", turn("previous", _("Previous"), offset - size),
      element("span", "muted", `${number(offset + 1)}–${number(offset + page.rows.length)} / ${number(page.count)}`), turn("next", _("Next"), offset + size));
  }

  const searchNow = () => (filter.search ?? "") !== search.value.trim() && change({ search: search.value.trim() || null });
  const more = element("details", "more-filters", element("summary", "", _("Filters")), controls);
  more.open = matchMedia("(min-width: 40rem)").matches;
  const root = element("div", "stack",
    element("section", "card toolbar", form("search", searchNow, icon("search"), whenTyped(search, () => root.isConnected && searchNow())), more, chips),
    element("section", "card results", title, results));
  // Not at each retraining, which would move rows from under the reader.
  const reload = ifChanged(() => load());
  return {
    root,
    needsServer: () => !page,
    update: () => project.isReady && reload(project.state.analysis.key, project.state.learning.has_model, project.state.categories.map(each => each.name)),
    onkey(event) {
      if (event.key !== "/") return;
      event.preventDefault();
      search.focus();
    },
  };
}

function filterFields(project, filter, page, change) {
  const { state } = project;
  const choice = (name, caption, options) => {
    const known = new Map([["", _("Any")], ...options]);
    if (filter[name] && !known.has(filter[name])) known.set(filter[name], filter[name]);
    const control = select([...known], filter[name] ?? "", value => change({ [name]: value || null }));
    return field(caption, keyed(name, Object.assign(control, { className: filter[name] ? "set" : "" })));
  };
  const day = (name, caption) => {
    const control = input({ type: "date", value: filter[name] ?? "", className: filter[name] ? "set" : "", min: "1971-01-01", max: "2099-12-31" });
    control.onchange = () => control.validity.valid && change({ [name]: control.value || null });
    return field(caption, keyed(name, control));
  };
  const marks = [["complaint", _("With a complaint")], ...["negative", "neutral", "positive"].map(side => [side, sideName(side)])];
  const rareMarks = [["mixed", sideName("mixed")], ["unexplained", _("A complaint with no topic")], ["unfamiliar", _("Perhaps in another language")], ["empty", _("No text")]];
  const sources = [["person", _("Labelled by you")], ["model", _("Left to the model")], ["skipped", _("Skipped")], ["check", _("Random checks")], ["mistake", _("Mistakes in the checks")]];
  const categories = [...state.categories.map(each => [String(each.id), each.name]), ...state.multi_label ? [[NO_CATEGORY, _("None applies")]] : []];
  return [
    page.topics.length > 0 && [
      choice("topic", _("Topic"), page.topics),
      choice("mark", _("Sentiment"), [...marks, ...rareMarks.filter(([mark]) => mark === filter.mark || mark === (filter.topic ? "mixed" : "unexplained"))]),
    ],
    page.groups.length > 0 && choice("group", state.columns.group, page.groups.map(name => [name, name])),
    state.columns.date && [day("start", _("From")), day("end", _("To"))],
    state.categories.length > 0 && [
      choice("category", _("Category"), categories),
      choice("by", _("Label"), sources),
    ],
  ];
}

// Those that only a number in the summary sets, each with the names that removing it clears.
function otherConditions(filter) {
  return [
    "row" in filter && [_("row {row}", { row: filter.row }), "row"],
    "phrase" in filter && [_("Complaints that mention “{phrase}”", { phrase: filter.phrase }), "phrase"],
    filter.group === "" && [_("In no group"), "group"],
    "not_group" in filter && [_("Except {name}", { name: filter.not_group }), "not_group"],
    "not_start" in filter && [_("Except {name}", { name: `${filter.not_start} – ${filter.not_end}` }), "not_start", "not_end"],
    "undated" in filter && [filter.undated === "blank" ? _("No date") : _("A date that cannot be read"), "undated"],
  ].filter(Boolean);
}

function legend(rows) {
  const kinds = new Set(rows.flatMap(row => row.pieces.flatMap(([, own]) => own.split(" "))));
  const entries = [...["negative", "neutral", "positive"].map(side => [side, sideName(side)]), ["for", _("Telling words")]];
  return element("p", "muted row legend", entries.filter(([kind]) => kinds.has(kind)).map(([kind, caption]) => element("mark", kind, caption)));
}

function rowItem(project, row, topicNames) {
  const text = row.pieces.length ? markedText(project, row.pieces) : element("p", "muted", _("No text"));
  const sideChip = (side, caption) => withAttributes(element("span", `chip ${side === "mixed" ? "warning" : side}`, caption), { title: sideName(side) });
  const isLong = text.textContent.length > LONG_TEXT;
  text.classList.toggle("clamped", isLong);
  const label = element("div", "label");
  const drawLabel = () => fill(label, labelButton(project, row, drawLabel));
  if (project.state.categories.length && row.pieces.length) drawLabel();
  const expand = isLong && button("link", _("Show all"), () => {
    expand.textContent = text.classList.toggle("clamped") ? _("Show all") : _("Show less");
  });
  return element("li", "text-row", element("div", "", text,
    element("p", "muted facts", rowFacts(project, row), expand,
      row.sentiment && element("span", "chips", sideChip(row.sentiment, sideName(row.sentiment)),
        row.topics.map(([topic, side]) => sideChip(side, [topicNames.get(topic), element("span", "visually-hidden", sideName(side))]))))),
  label);
}

function labelButton(project, row, redraw) {
  const names = ids => listed(ids.map(id => project.categoryName(id))) || _("None applies");
  const shown = row.given ?? row.predicted;
  const caption = shown ? [row.given && icon("check"), project.own("span", "", names(shown))] : [icon("plus"), _("Label it")];
  const note = row.held_out ? _("The model said: {names}", { names: names(row.held_out) })
    : row.given ? _("Labelled by you") : shown && _("Model, {share}", { share: confidence(row.confidence) });
  return [keyed(`label ${row.id}`, button(row.given ? "given" : "guessed", caption, () => labelDialog(project, row, redraw))), element("small", "muted", note)];
}

function labelDialog(project, row, redraw) {
  const { categories, multi_label } = project.state;
  const shown = row.given ?? row.predicted ?? [];
  async function store(ids) {
    try {
      await project.post("/label", { row: row.id, categories: ids, seen: row.given });
      row.given = ids;
      box.close();
    } catch (error) {
      if (error.status === 409) row.given = (await project.get(`/turn?row=${row.id}`)).turn.given;
      throw error;
    } finally {
      redraw();
    }
  }
  const boxes = categories.map(({ id }) => input({ type: "checkbox", value: id, checked: shown.includes(id) }));
  const choices = categories.map(({ id, name }, at) => multi_label
    ? element("label", "category", boxes[at], project.own("span", "", name))
    : withAttributes(button("category", project.own("span", "", name), () => store([id])), { "aria-pressed": String(shown.includes(id)) }));
  const box = dialog(_("Label row {row}", { row: row.number }), form("stack", () => store(boxes.filter(each => each.checked).map(each => Number(each.value))),
    markedText(project, row.pieces.map(([text]) => [text, ""]), "quoted"),
    element("div", "categories", choices),
    element("p", "muted", _("Your label always overrides the model, which learns from it.")),
    element("div", "actions", row.given && button("quiet", _("Remove my label"), () => store(null)),
      button("", _("Cancel"), () => box.close()), multi_label && submitButton("primary", _("Save")))));
  box.classList.add("wide");
  box.querySelector("[aria-pressed=true]")?.focus();
}
