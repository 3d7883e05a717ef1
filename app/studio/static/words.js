// Sentences and numbers in the page's language. The catalogues are those of the Python code.

export const settings = JSON.parse(document.getElementById("settings").textContent);
const sentences = new Map(Object.entries(settings.sentences));

export const number = value => value.toLocaleString("en-US");

// Rounding never makes a share look like all or nothing.
export function percent(share, digits = 1) {
  const step = 10 ** -digits;
  const shown = 0 < share && share < 1 ? Math.min(Math.max(100 * share, step), 100 - step) : 100 * share;
  return `${shown.toFixed(digits)}%`;
}

// A model is never certain, whatever rounding says.
export const confidence = share => percent(Math.min(share, 0.99), 0);

// "3 rows" in English. A translation gets the number alone, and brings its own noun.
export function counted(count, noun) {
  return number(count) + (settings.uiLang === "en" ? ` ${noun}${count === 1 ? "" : "s"}` : "");
}

// A string, or a list of parts if any field is an element.
export function _(template, fields = {}) {
  const parts = (sentences.get(template) ?? template).split(/\{(\w+(?::,)?)\}/).map((part, at) => {
    if (at % 2 === 0) return part;
    const [name, format] = part.split(":");
    return format ? number(fields[name]) : fields[name];
  });
  return parts.some(part => typeof part === "object") ? parts : parts.join("");
}

export const rowCount = count => _("{row_count}", { row_count: counted(count, "row") });
export const textCount = count => _("{text_count}", { text_count: counted(count, "text") });
export const listed = names => names.join(settings.uiLang === "en" ? ", " : "、");
export const quoted = names => names.map(name => _("“{name}”", { name })).join({ zh: "、", ja: "", en: ", " }[settings.uiLang]);

export function sideName(side) {
  return { positive: _("Positive"), neutral: _("Neutral"), negative: _("Negative"), mixed: _("Mixed") }[side];
}
