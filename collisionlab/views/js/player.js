// Plays a stepper on the browser's clock, from frames that Python makes ahead of time.
/** @import {Back, Front, Message} from "./types.js" */

const LEAD = 600; // milliseconds of frames to keep ready

/** @typedef {{back: Back | null, front: Front}} Frame Without a background, it has the view's. */

export class Player {
  /** @type {Frame[]} */
  #ready = [];
  #run = 0; // frames of an earlier run show other settings, and are dropped
  #stepper = 0;
  #interval = 0;
  #next = 0;
  #last = 0;
  #waiting = false;
  #due = 0;
  #timer = 0;

  /** @param {(message: Message) => void} send @param {(frame: Frame) => void} show */
  constructor(send, show) {
    this.send = send;
    this.show = show;
  }

  /** Play on from a frame, or stop. @param {Front} [front] */
  restart(front) {
    cancelAnimationFrame(this.#timer);
    this.#ready = [];
    this.#run = Math.random();
    this.#waiting = false;
    if (!front?.playing.length) return;
    const [stepper, interval] = front.playing[0];
    const [step, last] = front.steps[stepper];
    this.#stepper = stepper;
    this.#interval = interval;
    this.#next = step + 1;
    this.#last = last;
    this.#due = performance.now() + interval;
    if (step >= last) this.send({ type: "step", stepper, value: last });
    else this.#tick(0);
  }

  /** @param {{run: number, frames: Frame[]}} batch */
  receive({ run, frames }) {
    if (run !== this.#run) return;
    this.#ready.push(...frames);
    this.#next += frames.length;
    this.#waiting = false;
  }

  /** @param {number} now */
  #tick(now) {
    const stepper = this.#stepper;
    const frame = now >= this.#due - 2 && this.#ready.shift();
    if (frame) {
      this.#due = Math.max(this.#due + this.#interval, now);
      this.show(frame);
      this.send({ type: "step", stepper, value: frame.front.steps[stepper][0] });
    }
    const count = Math.ceil(LEAD / Math.max(this.#interval, 16)) + 1;
    if (!this.#waiting && this.#ready.length <= count / 2 && this.#next <= this.#last) {
      this.#waiting = true;
      this.send({ type: "ahead", stepper, first: this.#next, count, run: this.#run });
    }
    this.#timer = requestAnimationFrame((time) => this.#tick(time));
  }
}
