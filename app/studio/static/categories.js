// Naming categories, bringing labels from a column, and renaming, merging and deleting.
import { Refusal } from "./api.js";
import { choiceButtons, element } from "./dom.js";
import { attempt, button, dialog, field, fill, form, heading, icon, input, keyed, progress, submitButton, toast, withAttributes } from "./ui.js";
import { _, counted, listed, rowCount, settings } from "./words.js";

const namesIn = text => text.split(/[,，、;；|\n]/).map(name => name.trim()).filter(Boolean);

function modeChoice(project, onchange) {
  const modes = [[false, _("One category per text"), _("Such as the team that should answer it")], [true, _("Several per text"), _("Such as every problem that it mentions")]];
  return withAttributes(element("div", "modes", modes.map(([isMulti, caption, hint]) => element("label", "category",
    keyed(`mode ${isMulti}`, input({ type: "radio", name: "mode", checked: project.state.multi_label === isMulti, onchange: () => onchange(isMulti) })),
    element("span", "", caption, element("small", "muted", hint))))), { role: "radiogroup", "aria-label": _("Categories for each text") });
}

function columnChoice(project, done = () => {}) {
  const place = element("div", "stack", progress(_("Reading the first rows")));
  attempt(element("div"), async () => {
    const { columns } = await project.get("/label-columns").finally(() => fill(place));
    const buttons = choiceButtons(columns.map(([name]) => name), columns.map(([, values]) => listed(values) || _("No values in the first rows")), column =>
      attempt(buttons[columns.findIndex(([name]) => name === column)], async () => {
        const { count } = await project.post("/import", { column });
        toast(_("Took the labels of {rows} from “{column}”.", { rows: counted(count, "row"), column }));
        done();
      }));
    fill(place, columns.length ? element("div", "choices", buttons) : element("p", "empty", _("This table has no other column that could hold labels.")));
  });
  return place;
}

export function setupView(project) {
  const { lang, retired } = project.state;
  const examples = { ja: "配送の遅れ\n商品の不具合\n接客\nその他", en: "late delivery\nfaulty product\nstaff\nother" };
  const names = Object.assign(element("textarea"), { rows: 5, required: true, lang, placeholder: examples[lang] ?? "送餐太慢\n口味问题\n漏送错送\n其他" });
  names.dataset.first = "";
  let isMulti = project.state.multi_label;
  const start = async () => {
    const given = namesIn(names.value);
    if (given.length < (isMulti ? 1 : 2)) throw new Refusal({ detail: _("Name at least two categories. “Other” makes a good last one.") });
    await project.post("/mode", { multi_label: isMulti });
    await project.post("/categories", { names: given });
  };
  return element("div", "stack",
    heading(_("Teach your categories"), _("You label the rows that teach the most, and a model labels the rest. A few hundred are usually enough."),
      retired.length > 0 && button("", _("Edit categories"), () => categoriesDialog(project))),
    element("div", "columns setup",
      form("card has-problem", start, element("h2", "", _("Name your categories")),
        field(_("One on each line"), names, _("You can add, rename, merge and delete them later.")),
        modeChoice(project, value => { isMulti = value; }), element("div", "problem"), submitButton("primary", _("Start labelling"))),
      element("section", "card has-problem", element("h2", "", _("Or start from a column")),
        element("p", "muted", _("If some rows have labels already, choose their column. Its values become your categories.")),
        columnChoice(project), element("div", "problem"))));
}

export function categoriesDialog(project, { focusNew = false } = {}) {
  const [list, mode, retired] = [element("ul", "items editor"), element("div"), element("div")];
  const added = input({ required: true, lang: project.state.lang, placeholder: _("New category"), ariaLabel: _("New category") });
  let merging = null;

  async function act(request) {
    // Not after the answer, by when another merge may have been opened.
    merging = null;
    await request;
    draw();
    if (!box.contains(document.activeElement)) added.focus();
  }

  function item({ id, name, labelled }) {
    const path = `/categories/${id}`;
    const nameBox = keyed(`name ${id}`, input({ value: name, required: true, maxLength: settings.maxName, lang: project.state.lang, ariaLabel: _("Name") }));
    const rename = async () => {
      if (nameBox.value === project.categoryName(id)) return;
      await project.post(`${path}/name`, { name: nameBox.value });
      nameBox.value = project.categoryName(id);
      nameBox.classList.add("saved");
    };
    const renaming = form("", rename, nameBox);
    nameBox.onchange = () => attempt(renaming, rename);
    nameBox.oninput = () => nameBox.classList.remove("saved");
    const others = project.state.categories.filter(each => each.id !== id);
    const action = (key, caption, run) => withAttributes(keyed(`${key} ${id}`, button("quiet", caption, run)), { "aria-label": listed([caption, name]) });
    return element("li", "", renaming, element("span", "muted", rowCount(labelled)),
      element("div", "row",
        others.length > 0 && withAttributes(action("merge", _("Merge"), () => {
          merging = merging === id ? null : id;
          draw();
        }), { "aria-expanded": String(merging === id) }),
        action("delete", _("Delete"), () => act(project.delete(path)))),
      merging === id && element("div", "row merge", element("span", "muted", _("Merge into:")),
        others.map(other => button("", project.own("span", "", other.name), () => act(project.post(`${path}/merge`, { into: other.id }))))));
  }

  function retiredItem({ id, name, merged_into }) {
    return element("li", "spread",
      element("p", "", project.own("b", "", name), " ", element("span", "muted", merged_into ? _("merged into “{name}”", { name: project.categoryName(merged_into) }) : _("deleted"))),
      withAttributes(button("quiet", _("Restore"), () => act(project.post(`/categories/${id}/restore`))), { "aria-label": listed([_("Restore"), name]) }));
  }

  function draw() {
    const { state } = project;
    fill(list, state.categories.map(item));
    fill(mode, modeChoice(project, value => attempt(mode, () => project.post("/mode", { multi_label: value }).finally(draw))));
    fill(retired, state.retired.length > 0 && [element("h3", "", _("Merged and deleted")),
      element("p", "muted", _("Their labels are kept, and come back if you restore them.")), element("ul", "items editor-retired", state.retired.map(retiredItem))]);
  }

  const add = form("add", async () => {
    const sent = added.value;
    await act(project.post("/categories", { names: namesIn(sent) }));
    if (added.value === sent) added.value = "";
    if (project.state.multi_label && project.state.labelled) toast(_("Rows that you labelled earlier do not have the new category. Search for them under “Rows”."));
    if (focusNew) box.close();
  }, added, submitButton("", icon("plus"), _("Add")));
  const fromColumn = element("details", "", element("summary", "", _("Take labels from a column")));
  fromColumn.addEventListener("toggle", () => fromColumn.append(columnChoice(project, () => box.close())), { once: true });
  const box = dialog(_("Edit categories"), list, add, retired, mode, fromColumn, element("div", "actions", button("primary", _("Close"), () => box.close())));
  box.classList.add("wide");
  draw();
  (focusNew ? added : list.querySelector("input") ?? added).focus();
}
