// Plays what tools/book/record.py recorded, on a page that has no kernel.
/** @import {Back, Front} from "./types.js" */
import { bytesOf } from "./buffers.js";
import { element } from "./chrome.js";
import { NARROW } from "./layout.js";
import { Stage } from "./stage.js";

const SLOWEST_MOTION = 80; // milliseconds that a frame of a thinned simulation stays, at most

/**
 * @typedef {object} Recording
 * @property {{label: string, interval: number} | null} stepper
 * @property {{label: string, slides: boolean} | null} main
 * @property {string[]} fixed The other controls, in words.
 * @property {string} stale
 * @property {{run: number, step: number}} start
 * @property {Back[]} backs
 * @property {{label: string, last: number, frames: {step: number, back: number, front: Front}[]}[]} runs
 */

/** @param {string} text @returns {Promise<Recording>} */
async function unpacked(text) {
  const json = new Blob([bytesOf(text)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const objects = await new Response(json).json();
  /** @type {(value: any) => any} */
  const resolved = (value) => (Array.isArray(value) ? value.map(resolved) : (objects[value?.$] ?? value));
  for (const object of objects) for (const name in object) object[name] = resolved(object[name]);
  return objects.at(-1);
}

/** @param {string} label @param {number} last */
const rangeOf = (label, last) =>
  Object.assign(element("input", ""), { type: "range", max: String(last), ariaLabel: label });

class Replay {
  #button = Object.assign(element("button", "", "▶"), { title: "Play or pause", onclick: () => this.#toggle() });
  #previous = Object.assign(element("button", "", "❮"), { title: "Previous step", onclick: () => this.#stepBy(-1) });
  #next = Object.assign(element("button", "", "❯"), { title: "Next step", onclick: () => this.#stepBy(1) });
  #stepText = element("output", "");
  #settingText = element("output", "");
  #remark = element("div", "remark");
  #timer = 0;
  #run;
  #steps;

  /** @param {HTMLElement} parent @param {Recording} recording */
  constructor(parent, recording) {
    const { stepper, main, runs, start } = recording;
    const controls = element("div", "controls");
    this.recording = recording;
    this.#run = runs[start.run];
    this.#steps = rangeOf(stepper?.label ?? "", 0);
    this.#steps.oninput = () => this.#stepBy(0);
    const buttons = element("span", "player", this.#previous, this.#button, this.#next);
    if (stepper) controls.append(element("div", "control", buttons, stepper.label, this.#steps, this.#stepText));
    if (main) {
      const menu = element("select", "", ...runs.map(({ label }, k) => new Option(label, String(k))));
      const input = main.slides ? rangeOf(main.label, runs.length - 1) : menu;
      input.value = String(start.run);
      input.oninput = () => this.#choose(Number(input.value));
      controls.append(element("label", "control", main.label, input, main.slides ? this.#settingText : ""));
    }
    parent.classList.add("cl-live");
    parent.replaceChildren(controls);
    this.stage = new Stage(parent);
    this.stage.root.dataset.stale = recording.stale;
    parent.append(this.#remark);
    this.#seek(start.step);
  }

  close() {
    this.#pause();
    this.stage.close();
  }

  get #frame() {
    return this.#run.frames[this.#steps.valueAsNumber];
  }

  /** A stepper that stood at its end stays there. @param {number} run */
  #choose(run) {
    const { step } = this.#frame;
    const isFinished = step === this.#run.last;
    this.#run = this.recording.runs[run];
    this.#seek(isFinished ? this.#run.last : step);
  }

  /** @param {number} step */
  #seek(step) {
    const { frames, last, label } = this.#run;
    const { fixed } = this.recording;
    this.#steps.max = String(frames.length - 1);
    for (const control of [this.#steps, this.#previous, this.#button, this.#next]) control.disabled = last === 0;
    this.#steps.valueAsNumber = frames.findLastIndex((frame) => frame.step <= step);
    this.#settingText.value = label;
    const thinned = frames.length <= last ? `This recording holds ${frames.length} of the ${last + 1} steps. ` : "";
    this.#remark.textContent = thinned + (fixed.length ? `Fixed settings: ${fixed.join("; ")}.` : "");
    this.#show();
  }

  #show() {
    const { step, back, front } = this.#frame;
    this.#stepText.value = this.#steps.ariaValueText = String(step);
    this.stage.show(this.recording.backs[back], front);
  }

  /** @param {number} frames */
  #stepBy(frames) {
    this.#pause();
    this.#steps.valueAsNumber += frames;
    this.#show();
  }

  #pause() {
    cancelAnimationFrame(this.#timer);
    this.#timer = 0;
    this.#button.textContent = "▶";
  }

  #toggle() {
    if (this.#timer) return this.#pause();
    if (this.#frame.step === this.#run.last) this.#seek(0);
    this.#button.textContent = "❚❚";
    this.#playFrom(performance.now());
  }

  /** @param {number} shownAt When the present frame was due. */
  #playFrom(shownAt) {
    this.#timer = requestAnimationFrame((now) => {
      const next = this.#run.frames[this.#steps.valueAsNumber + 1];
      if (!next) return this.#pause();
      const interval = this.recording.stepper?.interval ?? 0;
      const due = shownAt + Math.min(interval * (next.step - this.#frame.step), Math.max(interval, SLOWEST_MOTION));
      if (now < due) return this.#playFrom(shownAt);
      this.#steps.stepUp();
      this.#show();
      this.#playFrom(Math.max(due, now - interval));
    });
  }
}

/** Bring each element of class cl-replay to life, from its data-wide or, on a phone, its data-narrow. */
export function replayAll() {
  for (const parent of document.querySelectorAll("div.cl-replay")) {
    if (!(parent instanceof HTMLElement)) continue;
    let shown = "";
    /** @type {Replay | undefined} */
    let replay;
    new ResizeObserver(async () => {
      const text = (parent.clientWidth < NARROW && parent.dataset.narrow) || parent.dataset.wide || "";
      if (text === shown) return;
      shown = text;
      const recording = await unpacked(text);
      if (text !== shown) return;
      replay?.close();
      replay = new Replay(parent, recording);
    }).observe(parent);
  }
}
