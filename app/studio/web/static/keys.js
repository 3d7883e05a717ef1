// A key presses the control that names it in `data-key`.

// The Enter that ends an input method's composition must not submit. Safari ends the composition
// first, and tells that key only by its code.
addEventListener("keydown", event => {
  if ((event.isComposing || event.keyCode === 229) && event.key === "Enter") {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

function keyName(event) {
  // The top row goes by its place, whatever the layout. The keypad is arrows without NumLock.
  const key = /^Digit\d$/.test(event.code) && !event.shiftKey ? event.code.at(-1) : event.key.toLowerCase();
  if (event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return null;
  return event.shiftKey && key === "z" ? "shift+z" : key;
}

addEventListener("keydown", event => {
  if (event.key === "Escape") for (const menu of document.querySelectorAll(".menu[open]")) menu.open = false;
  if (event.isComposing || event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) return;
  const key = keyName(event);
  if (!key || (key === "enter" && event.target.matches("button, a, summary"))) return;
  const control = document.querySelector(`[data-key~="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  // A key that is held down, or pressed before the next row has come, was not meant for that row.
  if (event.repeat || control.form?.ariaBusy) return;
  if (control.type === "search") control.focus();
  else control.click();
});
