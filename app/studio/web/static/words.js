// Words that are selected in a row, or a marked one that is clicked, go into the word tool.

const tool = () => document.getElementById("word-tool");
const LONGEST = 30;

function offer(words, topic, isCaught) {
  const form = tool();
  if (!form || form.ariaBusy) return;
  form.hidden = false;
  form.elements.words.value = words;
  form.elements.topic.value = topic || form.dataset.usual || "0";
  form.elements.exclude.value = isCaught ? "1" : "0";
  form.elements.words.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const words = selection.toString().trim();
  const text = selection.anchorNode?.parentElement?.closest(".text-row .text");
  if (!text?.contains(selection.focusNode) || !words || words.length > LONGEST) return;
  // A selection around a word that caught the row is most likely meant as an exception to it.
  const range = selection.getRangeAt(0);
  const caught = [...text.querySelectorAll("[data-word]")].find(mark => words.includes(mark.textContent) && range.intersectsNode(mark));
  offer(words, caught?.dataset.topic, Boolean(caught));
});

addEventListener("click", ({ target }) => {
  if (target.matches(".text-row [data-word]") && getSelection().isCollapsed) offer(target.dataset.word, target.dataset.topic, true);
});

for (const kind of ["reset", "saved"]) {
  addEventListener(kind, ({ target }) => {
    if (target !== tool()) return;
    target.hidden = true;
    target.querySelector("output").replaceChildren();
    getSelection().removeAllRanges();
  });
}
