// Joins a Stage on the page to the Stage of stage.py in the kernel.
/** @import {Message} from "./types.js" */
import { Player } from "./player.js";
import { Stage } from "./stage.js";

const LONG_WAIT = 4000; // milliseconds
const WAITING = "Waiting for the kernel, which may be running a cell. If it was restarted, choose Run ▸ Run All Cells.";
const WORKING = "Working. The first use of a method compiles it, which takes some seconds.";
const RESTARTED = "The kernel was restarted. Choose Run ▸ Run All Cells to make this picture live again.";

/**
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(event: string, listener: (...data: any[]) => void, owner: object) => void} on
 * @property {(event: null, listener: null, owner: object) => void} off
 * @property {(message: Message) => void} send
 * @property {boolean} [comm_live]
 */

/** @param {string} name @param {BlobPart[]} pieces */
function download(name, pieces) {
  const href = URL.createObjectURL(new Blob(pieces));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Put together what `Stage.publish` has cut into pieces. @param {Model} model @param {string} name */
function assembled(model, name) {
  const [, first, further] = model.get(`${name}_text`);
  return JSON.parse(first + Array.from({ length: further }, (_, k) => model.get(`${name}_text_${k}`)).join(""));
}

/** @param {{model: any, el: HTMLElement}} widget */
async function render({ model: script, el }) {
  /** @type {Model} */
  const model = await script.widget_manager.get_model(script.get("channel"));
  /** @type {Message[]} */
  const waiting = [];
  /** @type {BlobPart[]} */
  let pieces = [];
  let inFlight = false;
  let timer = 0;
  let isLate = false;
  let isAsked = false; // The reader is waiting for an answer, and not just the page.
  let back = { serial: 0, value: { marks: [], rasters: [] } };

  function showStatus() {
    stage.root.dataset.stale = model.comm_live === false ? RESTARTED : model.get("stale");
    stage.root.dataset.status = model.get("working") ? WORKING : isLate && isAsked ? WAITING : "";
  }

  function sendNext() {
    const message = inFlight ? undefined : waiting.shift();
    if (!message) return;
    inFlight = true;
    timer = setTimeout(() => {
      isLate = true;
      showStatus();
    }, LONG_WAIT);
    model.send(message);
  }

  /** One message is in flight, and a newer one replaces the one that it outdates. @param {Message} message */
  function send(message) {
    const last = waiting.at(-1);
    const isState = ["drag", "zoom", "size", "step"].includes(message.type);
    if (isState && last?.type === message.type && last.gesture === message.gesture) waiting.pop();
    waiting.push(message);
    isAsked = message.type !== "size";
    if (isLate) showStatus();
    sendNext();
  }

  /** @param {{type: string, name: string, note: string}} message @param {BlobPart[]} buffers */
  function receive({ type, name, note }, buffers) {
    if (!inFlight) return; // The answer is for another copy of this view on the page.
    if (type === "piece") pieces.push(...buffers);
    if (type === "file") download(name, pieces);
    if (type !== "done") return;
    clearTimeout(timer);
    if (note) stage.toolbar.tell(note);
    pieces = [];
    inFlight = isLate = false;
    showStatus();
    sendNext();
  }

  function update() {
    if (!model.get("front_text")) return;
    const [serial] = model.get("back_text");
    if (serial !== back.serial) back = { serial, value: assembled(model, "back") };
    const front = assembled(model, "front");
    stage.show(back.value, front);
    player.restart(front);
  }

  const stage = new Stage(el, send);
  const player = new Player(send, (frame) => stage.show(frame.back ?? back.value, frame.front));
  model.on("change:front_text", update, stage);
  model.on("change:ahead_text", () => player.receive(assembled(model, "ahead")), stage);
  model.on("change:stale change:working comm_live_update", showStatus, stage);
  model.on("msg:custom", receive, stage);
  showStatus();
  queueMicrotask(update);
  return () => {
    model.off(null, null, stage);
    player.restart();
    stage.close();
  };
}

export default { render };
