// How good the model is, for each category, and whether to go on.
import { element } from "./dom.js";
import { bar, button, link, problemNotice } from "./ui.js";
import { _, counted, number, percent, quoted } from "./words.js";

const whole = share => percent(share, 0);
const range = ({ low, high }) => `${whole(low).slice(0, -1)}–${whole(high)}`;

// The likely range as a band, and the estimate as a dot on it.
function rangeBar(estimate, tone) {
  const made = element("span", `range ${tone}`);
  for (const name of ["low", "high", "value"]) made.style.setProperty(`--${name}`, estimate[name]);
  return made;
}

export function verdict(project) {
  const { categories, checks, quality } = project.state;
  const namesWhere = test => {
    const names = categories.filter(test).map(each => each.name);
    return names.length > 3 ? _("{shown} and {more:,} more", { shown: quoted(names.slice(0, 3)), more: names.length - 3 }) : quoted(names);
  };
  const named = (...wanted) => namesWhere(each => wanted.includes(each.quality.verdict));
  if (!quality) return null;
  const unlearnt = namesWhere(each => each.labelled < 2);
  if (unlearnt) return element("p", "notice warning", _("Too few rows to learn {names}. Search under “Rows” and label at least two of each, or merge or delete the category.", { names: unlearnt }));
  const good = { good: whole(checks.good_f1) };
  if (named("weak")) return element("p", "notice warning", _("Keep going. Still weak: {names}.", { names: named("weak") }));
  if (named("open", "scant")) return element("p", "notice", _("Too early to tell for {names}. More random checks will settle it.", { names: named("open", "scant") }));
  return element("p", "notice positive", _("You can stop: every category is surely above {good}.", good), " ", link("", _("Download the results"), project.href("finish")));
}

function categoryRow(project, { id, name, labelled, quality }) {
  const f1 = quality?.f1;
  const tone = { good: "positive", weak: "warning", open: "accent", scant: "scant" }[quality?.verdict];
  const counts = f1 && _("In the checks: {found:,} found, {missed:,} missed, {wrongly_given:,} given wrongly", quality);
  const score = f1 && Object.assign(project.rowsLink({ by: "check", category: id }, quality.verdict === "scant" ? element("span", "where", _("few checks")) : element("b", "", whole(f1.value)), " ", element("span", "where", range(f1))), { title: counts });
  return element("li", "",
    element("p", "spread", element("span", "name", project.own("span", "", name), " ", element("span", "where", project.rowsLink({ by: "person", category: id }, _("{count:,} labelled", { count: labelled })))),
      score || (quality && element("span", "where", _("not in the checks yet")))),
    quality && (f1 ? rangeBar(f1, tone) : element("span", "range")));
}

export function qualityView(project) {
  const { categories, checks, quality, learning } = project.state;
  const missing = checks.needed - checks.done;
  const waiting = missing <= 0 ? _("The model needs at least two rows in each of two categories.")
    : missing > checks.left ? _("This table is too small to judge a model on.")
      : _("The first estimate comes after {count:,} more random checks. Every fourth row is one.", { count: missing });
  return [
    learning.problem && [problemNotice(learning.problem), button("", _("Try again"), () => project.post("/resume"))],
    quality ? element("div", "headline",
      element("p", "", project.rowsLink({ by: "mistake" }, element("b", "", whole(quality.accuracy.value))), " ",
        element("span", "muted", _("of rows right"), element("span", "likely", _("likely {low} to {high}", { low: whole(quality.accuracy.low), high: whole(quality.accuracy.high) })))),
      verdict(project))
      : element("div", "headline", element("p", "muted", missing <= 0 && learning.is_behind ? _("Working out the first estimate…") : waiting), bar(Math.min(checks.done / checks.needed, 1))),
    element("ul", "scores", categories.map(each => categoryRow(project, each))),
    quality && element("p", "muted method", _("Each score is F1, with its 95% interval. It rests only on {rows} drawn at random, each answered by a model that had not learnt from it.",
      { rows: project.rowsLink({ by: "check" }, counted(quality.rows, "row")) })),
  ];
}

export function tally(project) {
  const { labelled, skipped, texts } = project.state;
  return [
    element("span", "", _("{labelled} of {texts:,} labelled", { labelled: project.rowsLink({ by: "person" }, element("b", "", number(labelled))), texts })),
    skipped > 0 && element("span", "", project.rowsLink({ by: "skipped" }, _("{count:,} skipped", { count: skipped }))),
  ];
}
