// The open project: its latest state, its requests, and the addresses of its screens.
import { request } from "./api.js";
import { element } from "./dom.js";

export class Project {
  state = null;
  onchange = () => {};

  constructor(id) {
    this.id = id;
    this.path = `/${encodeURIComponent(id)}`;
  }

  get = path => this.#send("GET", path);
  post = (path, body = {}) => this.#send("POST", path, body);
  delete = path => this.#send("DELETE", path);
  refresh = () => this.get("");

  async #send(method, path, body) {
    const answer = await request(method, this.path + path, body);
    // A slow answer must not take back what a later one has shown.
    if (answer.state && !(answer.state.revision < this.state?.revision)) {
      this.state = answer.state;
      this.onchange();
    }
    return answer;
  }

  get isReady() {
    return this.state?.revision !== undefined;
  }

  get isBusy() {
    const { state } = this;
    return Boolean(state?.reading || state?.analysis?.is_behind || state?.learning?.is_behind);
  }

  href(screen, query = {}) {
    const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
    return `#${this.path}/${screen}${given.length ? `?${new URLSearchParams(given)}` : ""}`;
  }

  // A number, or anything else, that leads to the rows behind it.
  rowsLink(filter, ...content) {
    return Object.assign(element("a", "to-rows", content), { href: this.href("rows", filter) });
  }

  // A user's own words, marked with their language so that they get the right font.
  own(tag, className, ...content) {
    return Object.assign(element(tag, className, content), { lang: this.state.lang ?? "" });
  }

  categoryName(id) {
    return this.state.categories.find(each => each.id === id)?.name;
  }
}
