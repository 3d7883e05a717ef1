// What came of an action. It shows in the bar at the foot of the window, or in the form's own place.

const bar = document.getElementById("notices");

export const sentence = id => document.getElementById(id).innerHTML;

export function tell(html, form) {
  (form?.querySelector(".outcome") ?? bar).innerHTML = html;
}

export function tellOnNextPage(html) {
  sessionStorage.setItem("notice", html);
}

export function setOffline(isOffline) {
  document.getElementById("offline").hidden = !isOffline;
}

tell(sessionStorage.getItem("notice") ?? "");
sessionStorage.removeItem("notice");
