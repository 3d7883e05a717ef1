// Labelling one row after another. The next row shows only once the last answer is stored.
import { Refusal } from "./api.js";
import { categoriesDialog, setupView } from "./categories.js";
import { element } from "./dom.js";
import { qualityView, tally } from "./quality.js";
import { button, emptyState, fill, icon, ifChanged, input, keyed, link, markedText, problemNotice, progress, rowFacts, toast, withAttributes } from "./ui.js";
import { _, confidence, listed } from "./words.js";

// S skips and Z undoes.
const KEYS = "1234567890qwertyuiopadfghjklxcvbnm";
const kbd = key => withAttributes(element("kbd", "", key), { "aria-hidden": true });

export function teachScreen(project) {
  const root = element("div");
  let view = {};
  const choose = ifChanged(hasCategories => {
    view = hasCategories ? labellingView(project) : { root: setupView(project) };
    fill(root, view.root).querySelector("[data-first]")?.focus({ preventScroll: true });
  });
  // So that the first suggestions are ready by the time that the categories have names.
  if (!project.state.categories.length) project.get("/turn").catch(() => {});
  return {
    root,
    update() {
      if (!project.isReady) return;
      choose(project.state.categories.length > 0);
      view.update?.();
    },
    onkey: event => view.onkey?.(event),
    needsServer: () => view.needsServer?.(),
  };
}

function labellingView(project) {
  const [question, answers, problem, last, counts, quality] = ["question", "stack", "problem", "muted last", "muted facts", "stack"].map(name => element("div", name));
  const learning = element("span", "muted learning", element("span", "spinner"), _("Learning"));
  const onlyChecks = input({ type: "checkbox", onchange: () => act(() => fetchTurn()) });
  const undoButton = button("quiet", [_("Undo"), kbd("Z")], undo);
  const skipButton = button("quiet", [_("Skip"), kbd("S")], skip);
  const card = withAttributes(element("section", "card turn", question, answers, problem,
    element("div", "spread tools", last, element("div", "row", undoButton, skipButton))), { tabindex: -1, "data-first": "", "aria-label": _("The row to label") });
  question.ariaLive = "polite";
  let turn;  // undefined until the first has come, and null once none is left
  let ticked = new Set();
  let [isWaiting, shownAt] = [false, null];

  const fetchTurn = row => project.get(`/turn?only_checks=${onlyChecks.checked}${row === undefined ? "" : `&row=${row}`}`);
  const post = (path, body) => project.post(path, { ...body, only_checks: onlyChecks.checked });
  const names = ids => listed(ids.map(id => project.categoryName(id))) || _("None applies");

  // A key pressed before the next row has come was not meant for it, and is dropped.
  async function act(request, note) {
    if (isWaiting) return;
    isWaiting = true;
    try {
      show((await request()).turn);
      fill(problem);
      if (note) fill(last, note);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(problem, problemNotice(error.message));
      if (error.status === 409) await fetchTurn(turn?.id).then(answer => show(answer.turn), () => {});
    } finally {
      isWaiting = false;
      shownAt = project.state.revision;
    }
  }

  function label(categories) {
    const note = [icon("check"), element("span", "", _("Saved row {row}: {names}", { row: turn.number, names: names(categories) }))];
    return act(() => post("/label", { row: turn.id, categories, seen: turn.given }), note);
  }

  function skip() {
    return turn && act(() => post("/skip", { row: turn.id }), _("Skipped row {row}", { row: turn.number }));
  }

  function undo() {
    return project.state.last_action && act(() => post("/undo", { action: project.state.last_action }), _("Your last change is undone"));
  }

  function pick(id) {
    if (!project.state.multi_label) return label([id]);
    if (!ticked.delete(id)) ticked.add(id);
    drawAnswers();
  }

  function confirm() {
    if (project.state.multi_label) label([...ticked].filter(id => project.categoryName(id)));
    else if (turn.guess?.categories.every(id => project.categoryName(id))) label(turn.guess.categories);
  }

  function show(next) {
    const hadFocus = card.contains(document.activeElement) || document.activeElement.id === "screen";
    turn = next;
    ticked = new Set(turn?.given ?? turn?.guess?.categories);
    skipButton.disabled = !turn;
    fill(question, turn ? [
      element("p", "muted facts", turn.is_check && element("span", "chip accent", _("Random check")), rowFacts(project, turn)),
      markedText(project, turn.pieces, "text"),
    ] : doneView(project));
    drawAnswers();
    // Off the button that was pressed, so that Enter goes to the new row.
    if (hadFocus) card.focus({ preventScroll: true });
  }

  function hint() {
    if (turn.given) return _("Labelled so far: {names}", { names: names(turn.given) });
    if (turn.is_check) return _("This row was drawn at random to judge the model, so its guess is hidden.");
    if (turn.guess) return _("The model suggests {names} ({share}).", { names: project.own("b", "", names(turn.guess.categories)), share: confidence(turn.guess.confidence) });
    return project.state.multi_label ? _("Tick every category that applies.") : _("Choose the category that fits best.");
  }

  function drawAnswers() {
    if (!turn) return fill(answers);
    const { categories, multi_label } = project.state;
    const options = categories.map(({ id, name }, at) => {
      const content = [KEYS[at] && kbd(KEYS[at].toUpperCase()), project.own("span", "", name)];
      if (multi_label) return element("label", "category", content, keyed(`category ${id}`, input({ type: "checkbox", checked: ticked.has(id), onchange: () => pick(id) })));
      const isGuess = turn.guess?.categories.includes(id);
      const made = button(`category ${ticked.has(id) ? "suggested" : ""}`, [content, isGuess && kbd("Enter")], () => pick(id));
      return keyed(`category ${id}`, withAttributes(made, { "aria-keyshortcuts": KEYS[at] }));
    });
    fill(answers, element("p", "muted hint", hint()),
      element("div", "categories", options, keyed("new", button("category new", [icon("plus"), _("New category")], () => edit(true)))),
      multi_label && keyed("confirm", button("primary confirm", [ticked.size ? _("Save and go on") : _("None applies"), kbd("Enter")], confirm)));
  }

  function edit(focusNew) {
    categoriesDialog(project, { focusNew });
    document.querySelector("dialog").addEventListener("close", () => card.focus({ preventScroll: true }));
  }

  // Another tab, or an edit of the categories, may have dealt with the row on the screen.
  async function catchUp() {
    const [before, revision] = [turn, shownAt = project.state.revision];
    const answer = await fetchTurn(before?.id).catch(() => null);
    if (!answer || isWaiting || turn !== before || revision !== shownAt) return;
    if (before && answer.turn.given && !before.given) {
      toast(_("That row was labelled in another tab."));
      act(fetchTurn);
    } else if (!before) {
      show(answer.turn);
    } else {
      turn = { ...before, given: answer.turn.given, guess: before.guess && answer.turn.guess };
      drawAnswers();
    }
  }

  // What was guessed for one label a text is no answer for several, nor the other way round.
  const resetTicks = ifChanged(() => { ticked = new Set(turn?.given); });
  const drawQuality = ifChanged(() => fill(quality, qualityView(project)));
  const drawTally = ifChanged(() => fill(counts, tally(project)));
  const root = element("div", "stack",
    element("header", "spread page-heading labelling", element("div", "", element("h1", "", _("Teach your categories")), counts),
      keyed("edit", button("", _("Edit categories"), () => edit(false)))),
    element("div", "teach", card,
      element("aside", "card quality", element("div", "spread", element("h2", "", _("How good is the model?")), learning), quality,
        element("label", "check", onlyChecks, _("Show only random checks, to narrow the intervals")))));
  fill(question, progress(_("Choosing a row")));
  queueMicrotask(() => act(fetchTurn));

  return {
    root,
    needsServer: () => turn === undefined,
    update() {
      const { state } = project;
      undoButton.disabled = !state.last_action;
      learning.classList.toggle("idle", !state.learning.is_behind);
      onlyChecks.parentElement.hidden = !state.checks.left;
      resetTicks(state.multi_label);
      drawTally(state.labelled, state.skipped);
      drawQuality(state.categories, state.checks, state.quality, state.learning.problem, !state.quality && state.learning.is_behind);
      if (!isWaiting && turn !== undefined && shownAt !== state.revision) catchUp();
    },
    onkey(event) {
      const key = /^(Digit|Numpad)\d$/.test(event.code) && !event.shiftKey ? event.code.at(-1) : event.key.toLowerCase();
      const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
      const category = key.length === 1 && project.state.categories[KEYS.indexOf(key)];
      let action;
      if (key === "z" && !event.altKey && !event.shiftKey) action = undo;
      else if (hasModifier || !turn) return;
      else if (key === "s") action = skip;
      else if (key === "enter" && !event.target.matches("button, a, summary")) action = confirm;
      else if (category) action = () => pick(category.id);
      else return;
      event.preventDefault();
      // A key that is held down must not label row after row.
      if (!event.repeat && !isWaiting) action();
    },
  };
}

function doneView(project) {
  return emptyState("check", _("No row is left to suggest"), _("Every row has been labelled or skipped."),
    project.state.skipped > 0 && link("button", _("See the skipped rows"), project.href("rows", { by: "skipped" })),
    link("button primary", _("Download the results"), project.href("finish")));
}
