// The table's first rows, and which of its columns are the text, the date and the group.
import { choiceButtons, element } from "./dom.js";
import { attempt, button, field, fill, heading, icon, input, keyed, problemNotice, progress, select, withAttributes } from "./ui.js";
import { _, listed } from "./words.js";

const ROLES = [
  ["text", _("Text"), _("What people wrote")],
  ["date", _("Date"), _("Optional: for the trend")],
  ["group", _("Group"), _("Optional: shops or products to compare")],
];
const ENCODINGS = [
  ["utf_8", "UTF-8"], ["utf_16", "UTF-16"], ["gb18030", "GB18030 / GBK"], ["big5hkscs", "Big5"], ["cp932", "Shift_JIS"], ["euc_jis_2004", "EUC-JP"],
];

export function columnsScreen(project) {
  const [body, status] = [element("div", "stack", progress(_("Reading the first rows"))), element("div", "status")];
  const start = button("primary", project.state.columns ? _("Save and continue") : _("Read the table"), readRows);
  let columns = project.state.columns ?? {};
  let preview = null;
  let [isReading, areOptionsOpen] = [false, false];
  // Labels belong to the texts that they were given to.
  const isLocked = project.state.labelled + project.state.skipped > 0;

  function load(changes = {}) {
    return attempt(body, async () => {
      preview = await project.post("/preview", { ...columns, ...changes });
      columns = preview.columns;
      draw();
    });
  }

  const reread = changes => load({ text: [], date: null, group: null, ...changes });

  function assign(role, name) {
    for (const other of ["date", "group"]) {
      if (columns[other] === name) columns[other] = null;
      else if (other === role) columns[role] = name;
    }
    columns.text = role === "text" ? [name] : columns.text.filter(each => each !== name);
    if (role === "text") preview.question = null;
    draw();
  }

  async function readRows() {
    const before = project.state.columns;
    if (!before || Object.keys(before).some(key => String(before[key]) !== String(columns[key]))) {
      isReading = true;
      drawStatus();
      await project.post("/columns", columns).finally(() => {
        isReading = false;
        drawStatus();
      });
    }
    if (root.isConnected) location.hash = project.path;
  }

  function drawStatus() {
    const { reading } = project.state;
    fill(status, (isReading || reading) && progress(_("Reading the rows"), reading?.share));
  }

  function draw() {
    const has = (role, name) => [columns[role]].flat().includes(name);
    start.disabled = !columns.text.length;
    fill(body,
      preview.question && question(),
      preview.header.length > 0 && [
        element("dl", "roles", ROLES.map(([role, caption, hint]) => {
          const names = [columns[role] ?? []].flat();
          return element("div", `role-${role}`, element("dt", "", caption),
            element("dd", names.length ? "" : "unset", listed(names) || _("None")), element("dd", "muted", hint));
        })),
        element("p", "muted", isLocked
          ? _("Rows have been labelled, so the text column stays. The date and the group can still change.")
          : _("These are guesses. To change one, click it above another column.")),
        table(has),
      ],
      !isLocked && options());
  }

  function table(has) {
    const roleOf = name => ROLES.find(([role]) => has(role, name))?.[0];
    const classes = preview.choices.map(name => roleOf(name) ? `role-${roleOf(name)}` : "");
    const headings = preview.choices.map((name, at) => {
      const toggles = ROLES.map(([role, caption]) => withAttributes(keyed(`${role} ${name}`, button(`role-${role}`, caption, () => assign(role, name))), {
        "aria-pressed": String(has(role, name)), "aria-label": listed([caption, name]),
        disabled: isLocked && (role === "text" || has("text", name)),
      }));
      return withAttributes(element("th", classes[at], element("div", "toggles", toggles), element("span", "user-text", preview.header[at] || name)), { scope: "col" });
    });
    const rows = preview.rows.map(([number, cells]) => element("tr", "", element("td", "row-number", number),
      cells.map((cell, at) => element("td", classes[at], element("span", "", cell)))));
    const made = element("div", "scroll sheet", element("table", "", element("thead", "", element("tr", "", element("td", "row-number"), headings)), element("tbody", "", rows)));
    const earlier = body.querySelector(".sheet")?.scrollLeft;
    queueMicrotask(() => {
      const text = made.querySelector("th.role-text");
      made.scrollLeft = earlier ?? (text ? text.offsetLeft + text.offsetWidth - made.clientWidth : 0);
    });
    return made;
  }

  function question() {
    const { detail, option, choices = [], samples = [], sheet } = preview.question;
    const isAboutText = option === "text_column" && preview.header.length > 0;
    const answer = value => isAboutText ? assign("text", value)
      : reread({ sheet: sheet ?? columns.sheet, ...option === "text_column" ? { text: [value] } : { [option]: option === "no_header" || value } });
    const captions = option === "no_header" ? [_("No header")] : choices;
    return [problemNotice(isAboutText ? _("Which column holds the text to read?") : detail, "warning"),
      element("div", "choices question-choices", choiceButtons(captions, samples, answer))];
  }

  function options() {
    const noHeader = keyed("no_header", input({ type: "checkbox", checked: columns.no_header, onchange: () => reread({ no_header: noHeader.checked }) }));
    const sheets = preview.sheets.length > 1 && field(_("Sheet"), keyed("sheet", select(preview.sheets.map(name => [name, name]), columns.sheet, sheet => reread({ sheet }))));
    const encodings = new Map([["", _("Automatic")], ...columns.encoding ? [[columns.encoding, columns.encoding]] : [], ...ENCODINGS]);
    const encoding = !columns.sheet && field(_("Encoding"), keyed("encoding", select([...encodings], columns.encoding ?? "", name => reread({ encoding: name || null }))));
    const made = element("details", "", element("summary", "", _("Garbled text, or the wrong sheet or header?")),
      element("div", "options", sheets, encoding, element("label", "check", noHeader, _("The first row is data, not headings"))));
    Object.assign(made, { open: areOptionsOpen, ontoggle: () => { areOptionsOpen = made.open; } });
    const sheetNote = preview.sheets.length > 1 && _("Sheet: {name}", { name: columns.sheet });
    return element("div", "spread top", made, element("p", "muted", sheetNote, preview.notes.join(" ")));
  }

  const root = element("div", "stack has-problem",
    heading(_("Check the columns"), [icon("table"), project.state.file_name], start),
    status, element("div", "problem"), element("section", "card", body));
  start.disabled = true;
  const wasReading = Boolean(project.state.reading);
  load().then(() => document.activeElement.id === "screen" && start.focus({ preventScroll: true }));
  return {
    root,
    isBusy: () => isReading,
    needsServer: () => !preview,
    update() {
      drawStatus();
      if (wasReading && project.isReady) location.hash = project.path;
    },
  };
}
