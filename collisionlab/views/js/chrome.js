// The words and buttons around the canvas. They are real text, so they wrap, scale and can be read aloud.
/** @import {Front} from "./types.js" */
import { themed } from "./colors.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} name @param {(Node | string)[]} children
 */
export function element(tag, name, ...children) {
  const made = document.createElement(tag);
  if (name) made.className = `cl-${name}`;
  made.append(...children);
  return made;
}

/** @param {string[]} entry @param {boolean} dark */
function legendEntry([label, color, kind, outline], dark) {
  const swatch = element("span", outline ? "marker" : `swatch cl-${kind}`);
  swatch.style.color = themed(color, dark);
  if (outline) {
    swatch.innerHTML = '<svg viewBox="-.75 -.75 1.5 1.5"><path/></svg>';
    swatch.querySelector("path")?.setAttribute("d", outline);
  }
  return element("span", "key", swatch, label);
}

export class Chrome {
  title = element("div", "title");
  counters = element("div", "counters");
  legend = element("div", "legend");
  hint = element("div", "hint");
  buttons = element("div", "buttons");
  header = element("div", "header", this.title, this.counters);
  footer = element("div", "footer", this.legend, element("div", "tools", this.hint, this.buttons));
  /** @type {Map<Element, string>} */
  #shown = new Map();

  /** @param {Element} parent @param {unknown} state @param {() => (Node | string)[]} children */
  fill(parent, state, children) {
    const text = JSON.stringify(state);
    if (this.#shown.get(parent) !== text) parent.replaceChildren(...children());
    this.#shown.set(parent, text);
  }

  /** @param {Front} front @param {boolean} dark */
  show({ title, counters, legend }, dark) {
    this.fill(this.title, title, () => [title]);
    this.fill(this.counters, counters, () =>
      counters.map(([name, value]) => element("span", "counter", `${name}: `, element("b", "", value))),
    );
    this.fill(this.legend, [legend, dark], () => legend.map((entry) => legendEntry(entry, dark)));
  }

  /** @param {[string, string, () => void][]} buttons Label, tooltip and action. */
  offer(buttons) {
    this.fill(this.buttons, buttons, () =>
      buttons.map(([label, title, onclick]) => Object.assign(element("button", "", label), { title, onclick })),
    );
  }
}
