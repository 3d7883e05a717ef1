// Every sentence is in page.html, marked with the states in which it shows.
const SCORES_SHOWN = 6;
const thresholds = new Map(settings.thresholds);
let uiLang = settings.uiLang;
const $ = id => document.getElementById(id);

function setState(root, state) {
  for (const part of root.querySelectorAll("[data-state]")) {
    part.hidden = !part.dataset.state.split(" ").includes(state);
  }
}

// A model is never certain, whatever rounding says.
const percent = share => `${Math.min(100 * share, 99.9).toFixed(1)}%`;

// Trying a text

function highlighted(text, spans) {
  const characters = Array.from(text);  // Spans count code points, and JavaScript's indexes do not.
  const pieces = [];
  let done = 0;
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const mark = element("mark", span.weight > 0 ? "for" : "against", span.text);
    pieces.push(characters.slice(done, span.start).join(""), mark);
    done = span.end;
  }
  return [...pieces, characters.slice(done).join("")];
}

function scoreRows(probabilities, given) {
  const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
  const shown = ranked.filter(([label], rank) => rank < SCORES_SHOWN || given.includes(label));
  return shown.map(([label, share]) => {
    const bar = element("span", thresholds.size ? "bar threshold" : "bar");
    bar.style.setProperty("--share", share);
    bar.style.setProperty("--threshold", thresholds.get(label) ?? 0);
    const cells = [element("span", "", label), bar, element("span", "number", percent(share))];
    return element("div", given.includes(label) ? "given" : "", ...cells);
  });
}

function showPrediction(text, { label, labels, confidence, flags, probabilities, explanation }) {
  $("label").replaceChildren(...labels.map(name => element("span", "chip accent", name)));
  $("no-label").hidden = label === null || labels.length > 0;
  $("withheld").hidden = label !== null;
  $("confidence").textContent = percent(confidence);
  for (const notice of document.querySelectorAll("[data-flag]")) {
    notice.hidden = !flags.includes(notice.dataset.flag);
  }
  $("evidence").replaceChildren(...highlighted(text, explanation.spans));
  const unseen = Object.entries(explanation.unseen).map(pair => pair.join(" = "));
  $("unseen").hidden = !unseen.length;
  $("unseen").lastElementChild.textContent = unseen.join(", ");
  $("scores").replaceChildren(...scoreRows(probabilities, labels));
  setState($("answer"), flags.includes("empty") ? "empty" : "done");
}

// Draws the latest answer, also on the page of another language.
let showAnswer = () => {};

async function classify() {
  const text = $("text").value;
  const response = await fetch("predict", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ texts: [text], explain: true }),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (text !== $("text").value) return;
  showAnswer = answer?.predictions
    ? () => showPrediction(text, answer.predictions[0])
    : () => setState($("answer"), response?.status === 413 ? "too-large" : "unanswered");
  showAnswer();
}

let pause;
function classifySoon() {
  clearTimeout(pause);
  pause = setTimeout(classify, 150);
}

// Labelling files

const jobs = [];  // The latest first.
// One at a time, as the server takes them. More would use up the browser's connections.
let queue = Promise.resolve();

// A file has a card of its own, so that no other file gets its options or its messages.
class Job {
  constructor(file) {
    this.file = file;
    this.result = { state: "waiting" };
    this.makeCard();
  }

  // From the page's template, so in its language. The options of an earlier card are kept.
  makeCard() {
    const options = this.form ? new FormData(this.form) : [];
    this.card = $("job").content.firstElementChild.cloneNode(true);
    this.form = this.find("form");
    for (const [name, value] of options) this.setOption(name, value);
    const shownName = this.file.name.replace(/\p{Bidi_Control}/gu, "");
    for (const slot of this.card.querySelectorAll("[data-name]")) slot.textContent = shownName;
    this.find(".cancel").onclick = () => {
      this.controller.abort();
      this.show({ state: "cancelled" });
    };
    this.find(".retry").onclick = () => this.start();
    this.form.onsubmit = event => {
      event.preventDefault();
      this.start();
    };
    this.show(this.result);
  }

  find(selector) {
    return this.card.querySelector(selector);
  }

  setOption(name, value) {
    const field = this.form.elements[name];
    if (field.type === "checkbox") field.checked = true;
    else field.value = value;
  }

  start() {
    this.body = new FormData(this.form);
    if (!this.body.get("output_format")) this.body.delete("output_format");
    this.body.set("explain", $("explain").checked);
    this.body.set("file", this.file);
    this.show({ state: "waiting" });
    this.enqueue(async signal => {
      this.show({ state: "running" });
      const result = await this.send(signal);
      if (signal.aborted) return;
      this.show(result);
      if (result.state === "done") this.find("a").click();
      if (this === jobs[0] || result.state !== "done") this.card.scrollIntoView({ block: "nearest" });
      this.reword();
    });
  }

  // The server words its notes, so another language takes another request. Meanwhile the result stays.
  reword() {
    if (!this.result.lang || this.result.lang === uiLang) return;
    this.enqueue(async signal => {
      const result = await this.send(signal);
      if (!signal.aborted && result.state === this.result.state) this.show(result);
    });
  }

  enqueue(work) {
    this.controller?.abort();
    this.controller = new AbortController();
    const { signal } = this.controller;
    queue = queue.then(() => signal.aborted || work(signal));
  }

  async send(signal) {
    if (this.file.size > settings.maxUploadBytes) return { state: "too-large" };
    if (!await isReadable(this.file)) return { state: "unreadable" };
    const lang = uiLang;
    try {
      const response = await fetch(`label?ui_lang=${lang}`, { method: "POST", body: this.body, signal });
      if (response.status === 413) return { state: "too-large" };
      return { lang, ...(response.ok ? await delivery(response) : this.refusal(await response.json())) };
    } catch {
      return { state: "unanswered" };
    }
  }

  refusal(problem) {
    if (typeof problem.detail !== "string") return { state: "unanswered" };
    return { ...problem, state: this.captions(problem).length ? "question" : "refused" };
  }

  // Of the buttons that would settle a refusal.
  captions({ option, choices = [] }) {
    const field = this.form.elements[option];
    if (!field) return [];
    return field.type === "checkbox" ? [field.labels[0].textContent.trim()] : choices;
  }

  show(result) {
    this.result = result;
    const { state, detail = "", notes = [], table, name, option, samples = [], sheet } = result;
    for (const slot of this.card.querySelectorAll("[data-detail]")) slot.textContent = detail;
    this.find(".notes").replaceChildren(...notes.map(note => element("li", "", note)));
    if (table) {
      URL.revokeObjectURL(this.address);
      this.address = URL.createObjectURL(table);
      Object.assign(this.find("a"), { href: this.address, download: name });
      this.find("a [data-name]").textContent = name;
    }
    const buttons = choiceButtons(this.captions(result), samples, caption => {
      this.setOption(option, caption);
      // The choices are that sheet's, and another may have a column of the same name.
      if (sheet) this.setOption("sheet", sheet);
      this.start();
    });
    this.find(".choices").replaceChildren(...buttons);
    setState(this.card, state);
  }
}

async function delivery(response) {
  const detail = decodeURIComponent(response.headers.get("Bushu-Warning") ?? "");
  return {
    state: detail ? "doubtful" : "done",
    detail,
    notes: notesOf(response),
    name: downloadName(response),
    table: await response.blob(),
  };
}

function add(files) {
  const added = Array.from(files, file => new Job(file));
  jobs.unshift(...added);
  $("jobs").prepend(...added.map(job => job.card));
  for (const job of added) job.start();
  added[0]?.card.scrollIntoView({ block: "nearest" });
}

// Changing the language, without a reload that would lose the text and the results

async function changeLanguage(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;  // For a new tab or window.
  event.preventDefault();
  const address = new URL(event.currentTarget.href);
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return setState($("answer"), "unanswered");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const [text, explain] = [$("text").value, $("explain").checked];
  for (const part of [".masthead", "main"]) {
    document.querySelector(part).replaceWith(page.querySelector(part));
  }
  document.documentElement.lang = page.documentElement.lang;
  history.replaceState(null, "", address);
  uiLang = address.searchParams.get("ui_lang");
  $("text").value = text;
  $("explain").checked = explain;
  showAnswer();
  for (const job of jobs) {
    job.makeCard();
    job.reword();
  }
  $("jobs").append(...jobs.map(job => job.card));
  listen();
  document.querySelector(".languages [aria-current]").focus();
}

function listen() {
  $("text").oninput = classifySoon;
  $("file").onchange = () => {
    add($("file").files);
    $("file").value = "";
  };
  for (const link of document.querySelectorAll(".languages a")) link.onclick = changeLanguage;
}

listen();
acceptDrops(add);
