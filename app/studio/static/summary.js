// The summary of `bushu analyze`, in which every number leads to its rows.
import { shareBar, trendChart } from "./charts.js";
import { element } from "./dom.js";
import { topicDialog } from "./topics.js";
import { attempt, button, emptyState, fill, heading, icon, ifChanged, keyed, link, problemNotice, progress, withAttributes } from "./ui.js";
import { _, listed, number, percent, textCount } from "./words.js";

const COMPLAINT = { mark: "complaint" };
const LEADING_TOPICS = 6;
const FINDINGS_SHOWN = 5;
// So that coming back from the rows is instant, and lands where the reader left.
let latest = { key: null, summary: null, top: 0 };

export function summaryScreen(project) {
  const [status, body] = [element("div", "status"), element("div", "stack")];
  const root = element("div", "stack summary", status, body);
  const keyNow = () => project.id + project.state.analysis.key;

  const drawStatus = ifChanged(analysis => fill(status, statusCard(project, analysis)));
  const load = ifChanged(async key => {
    if (!project.state.analysis.key) return fill(body);
    const isKnown = latest.key === key;
    if (!isKnown) {
      await attempt(element("div"), async () => {
        latest = { key, summary: (await project.get("/summary")).summary, top: 0 };
      });
    }
    if (latest.key !== keyNow() || !latest.summary) return;
    fill(body, sections(project, latest.summary));
    if (isKnown) queueMicrotask(() => scrollTo(0, latest.top));
  });
  root.addEventListener("click", event => {
    latest.top = event.target.closest("a") ? scrollY : 0;
  });
  return {
    root,
    needsServer: () => latest.key !== keyNow(),
    update() {
      if (!project.isReady) return;
      drawStatus(project.state.analysis);
      load(keyNow());
    },
  };
}

function statusCard(project, { is_possible, is_behind, key, share, seconds_left, problem }) {
  const teach = keyed("teach", link("button", _("Teach your categories"), project.href("teach")));
  const toColumns = link("button", _("Check the columns"), project.href("columns"));
  if (!is_possible) {
    return element("section", "card", emptyState("chart", _("Only Chinese and Japanese texts have a summary."),
      _("You can still search these rows, and teach your own categories."), toColumns, teach));
  }
  if (problem) {
    return element("section", "card", problemNotice(problem), element("div", "row", button("primary", _("Try again"), () => project.post("/resume")), toColumns));
  }
  if (!is_behind) return null;
  const left = seconds_left > 2 && _("about {seconds:,} s left", { seconds: Math.ceil(seconds_left) });
  const meter = progress(key ? _("Updating the summary") : _("Analysing"), share || null, left);
  if (key) return element("section", "card updating", meter);
  return element("section", "card waiting", emptyState("chart", _("Reading {count}", { count: textCount(project.state.texts) }),
    _("Each is split into clauses, to find its topics and its sentiment. Meanwhile you can start on your own categories."), teach), meter);
}

function sections(project, summary) {
  const view = new SummaryView(project, summary);
  return [
    heading(summary.title, [project.state.file_name, summary.span].filter(Boolean).join(" · ")),
    view.opening(), view.topics(), view.phrases(), view.groups(), view.trend(),
    element("section", "card", element("h2", "", _("About these numbers")),
      element("ul", "notes muted", summary.notes.map(note => element("li", "", view.sentence(note))))),
  ];
}

const intervalText = ({ interval }) => `(${percent(interval[0])}–${percent(interval[1])})`;
const folded = (caption, draw) => {
  const made = element("details", "", element("summary", "", caption));
  made.addEventListener("toggle", () => made.append(draw()), { once: true });
  return made;
};

class SummaryView {
  constructor(project, summary) {
    Object.assign(this, { project, summary, link: project.rowsLink.bind(project) });
    this.ownTopics = new Map(project.state.own_topics);
  }

  sentence(parts) {
    return parts.map(part => Array.isArray(part) ? this.link(part[1], part[0]) : part);
  }

  quote({ text, row }) {
    const where = this.link({ row }, _("row {row}", { row }));
    where.classList.add("where");
    return [this.project.own("span", "user-text", text), " ", where];
  }

  opening() {
    const { summary } = this;
    const stat = (className, filter, share, caption, detail) =>
      link(`stat ${className}`, [element("b", "", percent(share)), caption, " ", element("span", "where", detail)], this.project.href("rows", filter));
    const sides = [["positive", _("Positive overall")], ["neutral", _("Neutral overall")], ["negative", _("Negative overall")]];
    return element("section", "card",
      element("div", "stats", stat("primary", COMPLAINT, summary.share, _("With a complaint"), intervalText(summary)),
        sides.map(([mark, caption]) => stat("", { mark }, summary.sentiment[mark] / summary.texts, caption, textCount(summary.sentiment[mark])))),
      element("div", "overview", element("div", "opening", summary.opening.map(parts => element("p", "", this.sentence(parts)))),
        summary.charts.length > 0 && trendChart(this.project, summary, summary.charts[0], _("With a complaint"))),
      element("p", "muted", _("Click any number to read the rows behind it.")));
  }

  topics() {
    const { project, summary } = this;
    const leading = summary.topics.filter((each, rank) => (rank < LEADING_TOPICS && each.mentions) || this.ownTopics.has(each.topic));
    const [minor, others] = [true, false].map(isMentioned =>
      summary.topics.filter(each => !leading.includes(each) && each.mentions > 0 === isMentioned));
    const list = topics => element("div", "", topics.map(each => this.topic(each)));
    return element("section", "card",
      element("div", "spread top", element("div", "", element("h2", "", _("Topics, by complaints")),
        element("p", "muted", _("The share of all texts that complain of each topic, with its 95% interval and typical quotations."))),
      keyed("add-topic", button("", [icon("plus"), _("Add a topic")], () => topicDialog(project)))),
      list(leading),
      minor.length > 0 && folded(_("Further topics: {names}", { names: listed(minor.map(each => each.name)) }), () => list(minor)),
      others.length > 0 && element("p", "muted row", _("Not mentioned:"), others.map(topic => element("span", "chip", topic.name))));
  }

  topic(each) {
    const { topic } = each;
    const counts = Object.fromEntries(["mentions", "negative", "mixed", "neutral", "positive"].map(mark =>
      [mark, this.link({ topic, mark: mark === "mentions" ? null : mark }, number(each[mark]))]));
    const words = this.ownTopics.get(topic);
    const edit = words && keyed(`edit ${topic}`, button("link", _("Edit"), () => topicDialog(this.project, { name: topic, words, isNew: false })));
    return element("article", "topic",
      element("div", "",
        element("div", "heading", element("h3", "", each.name),
          element("span", "count", this.link({ topic, ...COMPLAINT }, textCount(each.complaints))),
          element("span", "", this.link({ topic, ...COMPLAINT }, element("b", "", percent(each.share))), " ", element("span", "where", intervalText(each)))),
        shareBar(each, this.summary.topic_scale),
        element("p", "muted", _("Mentioned in {mentions}: {negative} negative, {mixed} mixed, {neutral} neutral, {positive} positive", counts)),
        words && element("p", "muted row", element("span", "chip accent", _("Your topic")), edit)),
      element("ul", "quotations",
        each.quotations.map(quotation => element("li", "negative", this.quote(quotation))),
        each.praise.map(quotation =>
          element("li", "positive muted", element("span", "tag", _("Praise")), " ", this.quote(quotation)))));
  }

  phrases() {
    const { project, summary } = this;
    return summary.phrases.length > 0 && element("section", "card",
      element("h2", "", _("What the topics miss")), element("p", "muted", summary.about_phrases),
      element("ul", "items", summary.phrases.map(({ phrase, texts, quotation }) => element("li", "phrase",
        element("p", "", project.own("b", "", phrase), " ", this.link({ phrase }, textCount(texts))),
        element("p", "", this.quote(quotation)),
        keyed(`phrase ${phrase}`, button("link", _("Make it a topic"), () => topicDialog(project, { name: phrase, words: [phrase] })))))));
  }

  findings(findings, otherwise) {
    const list = some => element("ul", "findings", some.map(each => element("li", each.kind === "fall" ? "positive" : "negative",
      this.sentence(each.sentence), each.quotation && element("div", "muted", this.quote(each.quotation)))));
    const rest = findings.slice(FINDINGS_SHOWN);
    return [
      findings.length ? list(findings.slice(0, FINDINGS_SHOWN)) : element("p", "notice", otherwise),
      rest.length > 0 && folded(_("Further findings: {count:,}", { count: rest.length }), () => list(rest)),
    ];
  }

  table(caption, subsets) {
    const { summary } = this;
    const faulted = summary.topics.filter(topic => topic.complaints);
    const top = Math.max(0.01, ...subsets.map(each => each.share));
    const darkest = Math.max(0.01, 3 * summary.topics[0].share);
    const standsOut = (each, topic) => summary.group_findings.some(one => one.group === each.rows.group && one.topic === topic);
    const cell = (each, topic, share) => {
      const classes = ["number", topic !== null && "heat", standsOut(each, topic) && "found", !share && "zero"];
      const made = element("td", classes.filter(Boolean).join(" "), share ? this.link({ ...each.rows, topic, ...COMPLAINT }, percent(share)) : percent(0));
      made.style.setProperty("--heat", Math.min(share / darkest, 1));
      return made;
    };
    const table = element("table", "subsets",
      element("thead", "", element("tr", "", element("th", "user-text", caption), element("th", "number", _("Texts")),
        withAttributes(element("th", "", _("With a complaint")), { colspan: 2 }), faulted.map(topic => element("th", "number topic-name", topic.name)))),
      element("tbody", "", subsets.map(each => element("tr", "",
        withAttributes(element("th", "", this.project.own("span", "user-text", each.name.slice(0, 60))), { scope: "row" }),
        element("td", "number", this.link(each.rows, number(each.texts))),
        cell(each, null, each.share), element("td", "plot", shareBar(each, top)),
        faulted.map(({ topic }) => cell(each, topic, each.topics[topic] / each.texts))))));
    table.style.setProperty("--spare", `${2.6 * Math.max(12 - faulted.length, 0)}rem`);
    return element("div", "scroll", walkable(table));
  }

  groups() {
    const { summary } = this;
    const [shown, rest] = [summary.groups.slice(0, summary.groups_shown), summary.groups.slice(summary.groups_shown)];
    return shown.length > 0 && element("section", "card",
      element("h2", "", _("By {column}", { column: summary.by })),
      shown.length > 1 && this.findings(summary.group_findings, summary.no_group),
      element("p", "muted", _("Under each topic is the share of texts that complain of it."), " ",
        summary.group_findings.length > 0 && _("Only a share marked ▲ is above the rest beyond chance.")),
      this.table(summary.by, shown),
      rest.length > 0 && folded(_("Further groups: {count:,}", { count: rest.length }), () => this.table(summary.by, rest)),
      summary.group_count > summary.groups.length &&
        element("p", "muted", _("The summary sheet and the JSON list all {count:,} groups.", { count: summary.group_count })));
  }

  trend() {
    const { project, summary } = this;
    const title = topic => summary.topics.find(each => each.topic === topic).name;
    return summary.charts.length > 0 && element("section", "card",
      element("h2", "", summary.period === "week" ? _("By week") : _("By month")),
      this.findings(summary.changes, summary.no_change),
      element("p", "muted", _("The share of texts that complain, with its 95% interval. Each chart has its own scale."), " ",
        summary.changes.length > 0 && _("Dashed lines show the levels in a finding."), " ",
        summary.undrawn_below > 0 && _("Periods with under {count} texts are not drawn.", { count: summary.undrawn_below })),
      element("div", "charts", summary.charts.slice(1).map(chart => trendChart(project, summary, chart, title(chart.topic)))),
      folded(_("Show as a table"), () => this.table(summary.date_column, summary.trend)));
  }
}

// Hundreds of links would be hundreds of tab stops. A row has one, and arrows move along it.
function walkable(table) {
  for (const row of table.tBodies[0].rows) {
    Array.from(row.querySelectorAll("a")).slice(1).forEach(each => { each.tabIndex = -1; });
  }
  table.onkeydown = event => {
    const links = Array.from(event.target.closest("tr").querySelectorAll("a"));
    const next = links[links.indexOf(event.target) + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? NaN)];
    if (!next || event.altKey) return;
    event.preventDefault();
    next.focus();
  };
  return table;
}
