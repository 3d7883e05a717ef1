// Every sentence is in page.html, marked with the states in which it shows.
const SCORES_SHOWN = 6;
const thresholds = new Map(settings.thresholds);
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

function showPrediction(text, { labels, confidence, flags, probabilities, explanation }) {
  $("label").replaceChildren(...labels.map(label => element("span", "chip accent", label)));
  $("no-label").hidden = labels.length > 0;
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

async function classify() {
  const text = $("text").value;
  const response = await fetch("predict", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ texts: [text], explain: true }),
  }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (text !== $("text").value) return;
  if (answer?.predictions) showPrediction(text, answer.predictions[0]);
  else setState($("answer"), response?.status === 413 ? "too-large" : "unanswered");
}

let pause;
$("text").oninput = () => {
  clearTimeout(pause);
  pause = setTimeout(classify, 150);
};

// Labelling files

// One at a time, as the server takes them. More would use up the browser's connections.
let queue = Promise.resolve();

// A file has a card of its own, so that no other file gets its options or its messages.
class Job {
  constructor(file) {
    this.file = file;
    this.card = $("job").content.firstElementChild.cloneNode(true);
    this.form = this.find("form");
    for (const slot of this.card.querySelectorAll("[data-name]")) slot.textContent = file.name;
    this.find(".cancel").onclick = () => {
      this.controller.abort();
      setState(this.card, "cancelled");
    };
    this.find(".retry").onclick = () => this.start();
    this.form.onsubmit = event => {
      event.preventDefault();
      this.start();
    };
  }

  find(selector) {
    return this.card.querySelector(selector);
  }

  start() {
    const body = new FormData(this.form);
    if (!body.get("output_format")) body.delete("output_format");
    body.set("explain", $("explain").checked);
    body.set("file", this.file);
    this.controller = new AbortController();
    const { signal } = this.controller;
    setState(this.card, "waiting");
    queue = queue.then(async () => {
      if (signal.aborted) return;
      setState(this.card, "running");
      const state = await this.send(body, signal).catch(() => "unanswered");
      if (signal.aborted) return;
      setState(this.card, state);
      const isLatest = this.card === $("jobs").firstElementChild;
      if (isLatest || state !== "done") this.card.scrollIntoView({ block: "nearest" });
    });
  }

  // Gives the state in which it ends.
  async send(body, signal) {
    if (this.file.size > settings.maxUploadBytes) return "too-large";
    if (!await isReadable(this.file)) return "unreadable";
    const response = await fetch(`label?ui_lang=${settings.uiLang}`, { method: "POST", body, signal });
    if (response.status === 413) return "too-large";
    return response.ok ? this.deliver(response) : this.explain(await response.json());
  }

  async deliver(response) {
    const link = this.find("a");
    URL.revokeObjectURL(link.href);
    link.href = URL.createObjectURL(await response.blob());
    link.download = this.find("a [data-name]").textContent = downloadName(response);
    this.find(".notes").replaceChildren(...notesOf(response).map(note => element("li", "", note)));
    link.click();
    return "done";
  }

  explain({ detail, option, choices = [], samples = [], sheet }) {
    if (typeof detail !== "string") return "unanswered";
    for (const slot of this.card.querySelectorAll("[data-detail]")) slot.textContent = detail;
    const field = this.form.elements[option];
    if (!field) return "refused";
    const isCheckbox = field.type === "checkbox";
    const captions = isCheckbox ? [field.labels[0].textContent.trim()] : choices;
    const buttons = choiceButtons(captions, samples, caption => {
      if (isCheckbox) field.checked = true;
      else field.value = caption;
      // The choices are that sheet's, and another may have a column of the same name.
      if (sheet) this.form.elements.sheet.value = sheet;
      this.start();
    });
    this.find(".choices").replaceChildren(...buttons);
    return buttons.length ? "question" : "refused";
  }
}

function add(files) {
  const jobs = Array.from(files, file => new Job(file));
  $("jobs").prepend(...jobs.map(job => job.card));
  for (const job of jobs) job.start();
  jobs[0]?.card.scrollIntoView({ block: "nearest" });
}

$("file").onchange = () => {
  add($("file").files);
  $("file").value = "";
};
acceptDrops(add);
