// A topic of one's own: its name and words, and what they would catch.
import { Refusal } from "./api.js";
import { element } from "./dom.js";
import { button, dialog, field, fill, form, input, markedText, problemNotice, progress, submitButton, toast, whenTyped } from "./ui.js";
import { _, counted, listed, percent, settings } from "./words.js";

export function topicDialog(project, { name = "", words = [], isNew = true } = {}) {
  const { lang } = project.state;
  const nameBox = input({ value: name, required: true, maxLength: settings.maxName, disabled: !isNew, lang });
  const wordsBox = input({ value: listed(words), required: true, lang, placeholder: lang === "ja" ? "駐車場、パーキング、車を停め" : "停车、车位、停车场" });
  const result = element("div", "catch");
  result.ariaLive = "polite";

  async function tryWords() {
    const tried = wordsBox.value;
    if (!tried.trim()) return fill(result, element("p", "empty", _("Type a few words, and the rows that they catch appear here.")));
    fill(result, progress(_("Looking through the rows")));
    const shown = await project.post("/topics/try", { words: tried }).then(found => catchView(project, found), error => {
      if (!(error instanceof Refusal)) throw error;
      return problemNotice(error.message, "warning");
    });
    if (tried === wordsBox.value) fill(result, shown);
  }

  async function store() {
    await project.post("/topics", { name: nameBox.value, words: wordsBox.value, is_new: isNew });
    box.close();
    toast(_("The topic is saved. It joins the summary in a moment."));
  }

  const remove = !isNew && button("quiet", _("Delete the topic"), async () => {
    await project.post("/topics/delete", { name });
    box.close();
  });
  const box = dialog(isNew ? _("Add a topic") : _("Edit the topic"), form("stack", store,
    field(_("Name"), nameBox),
    field(_("Words"), whenTyped(wordsBox, tryWords, 400), _("A few words or phrases that people use for it, with commas between. Similar words are caught too.")),
    result,
    element("div", "actions", remove, button("", _("Cancel"), () => box.close()), submitButton("primary", _("Save the topic")))));
  box.classList.add("wide");
  tryWords();
}

function catchView(project, { tried, caught, examples }) {
  if (!examples.length) return element("p", "empty", _("These words catch nothing. Try shorter or more common ones."));
  const { texts } = project.state;
  const share = percent(caught / tried);
  const headline = tried === texts ? _("It catches {rows} ({share}).", { rows: counted(caught, "row"), share })
    : caught ? _("It catches about {rows} ({share}), judging by a sample.", { rows: counted(Math.round(caught * texts / tried), "row"), share })
      : _("It catches only a few rows.");
  return [element("b", "", headline), element("ul", "items", examples.map(row => element("li", "", markedText(project, around(row.pieces)))))];
}

// A long text is cut to what stands near its first highlight.
function around(pieces) {
  return pieces.map(([text, kinds], at) => {
    const characters = Array.from(text);
    if (kinds || characters.length < 50) return [text, kinds];
    const [start, end] = [at > 0 ? characters.slice(0, 20) : [], at < pieces.length - 1 ? characters.slice(-20) : []];
    return [[...start, "…", ...end].join(""), kinds];
  });
}
