// What is typed or ticked in a form marked `data-draft` stays in this tab until it is saved.

const nameOf = form => `draft ${location.pathname} ${form.getAttribute("id")}`;
const draftOf = form => JSON.parse(sessionStorage.getItem(nameOf(form)) ?? "{}");

export function keepDraft(field) {
  if (!field.id || !field.form?.hasAttribute("data-draft")) return;
  const value = field.type === "checkbox" ? field.checked : field.value;
  sessionStorage.setItem(nameOf(field.form), JSON.stringify({ ...draftOf(field.form), [field.id]: value }));
}

export function restoreDrafts(root) {
  for (const field of root.querySelectorAll("input[id], textarea[id]")) {
    if (!field.form?.hasAttribute("data-draft")) continue;
    const draft = draftOf(field.form);
    if (field.id in draft) field[field.type === "checkbox" ? "checked" : "value"] = draft[field.id];
    // A tick follows its category into the one that it was merged with.
    if (field.dataset.heirOf?.split(" ").some(id => draft[id])) field.checked = true;
  }
}

// Call it as a form is sent, and what it gives once that is saved. Later typing is kept.
export function sentDraft(form) {
  const sent = draftOf(form);
  return () => {
    const later = Object.entries(draftOf(form)).filter(([id, value]) => sent[id] !== value);
    if (later.length) return sessionStorage.setItem(nameOf(form), JSON.stringify(Object.fromEntries(later)));
    sessionStorage.removeItem(nameOf(form));
  };
}
