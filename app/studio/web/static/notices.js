// What came of an action. It shows in the bar at the foot of the window, or in the form's own place.

const bar = document.getElementById("notices");

export const sentence = id => document.getElementById(id).innerHTML;

export function tell(html, form) {
  const place = form?.querySelector(".outcome") ?? bar;
  place.innerHTML = html;
  // A file may be dropped anywhere, while its form lies below the window.
  if (place !== bar) (html ? place : form).scrollIntoView({ block: "nearest" });
}

export function tellOnNextPage(html) {
  sessionStorage.setItem("notice", html);
}

export function setOffline(isOffline) {
  document.getElementById("offline").hidden = !isOffline;
}

tell(sessionStorage.getItem("notice") ?? "");
sessionStorage.removeItem("notice");
