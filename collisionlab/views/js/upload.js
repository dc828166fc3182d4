// A button that sends files to the kernel in pieces, since Colab drops a message of more than 1 MB.

const PIECE = 2 ** 19; // bytes, which base64 may make a third longer
const LONG_WAIT = 4000; // milliseconds

/**
 * @typedef {object} Model
 * @property {(event: string, listener: (answer: {turn: number, error: string}) => void) => void} on
 * @property {(message: object, callbacks: undefined, buffers: ArrayBuffer[]) => void} send
 */

/** @param {{model: any, el: HTMLElement}} widget */
async function render({ model: script, el }) {
  /** @type {Model} */
  const model = await script.widget_manager.get_model(script.get("channel"));
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  const button = Object.assign(document.createElement("button"), {
    className: "jupyter-button widget-button",
    textContent: "Upload",
    title: "A file, together with the tilesets, templates or buffers that it uses",
    onclick: () => input.click(),
  });
  const status = Object.assign(document.createElement("span"), { role: "status" });
  status.style.color = "var(--jp-content-font-color1)";
  el.append(input, button, " ", status);

  /** @type {Map<number, (error: string) => void>} */
  const listeners = new Map();
  model.on("msg:custom", ({ turn, error }) => listeners.get(turn)?.(error));

  /** Send a message, and wait until the kernel has dealt with it. @param {object} message @param {ArrayBuffer[]} data */
  async function ask(message, ...data) {
    const turn = Math.random();
    const timer = setTimeout(
      () => status.append(" Waiting for the kernel. If it was restarted, choose Run ▸ Run All Cells."),
      LONG_WAIT,
    );
    const answer = new Promise((resolve) => listeners.set(turn, resolve));
    model.send({ ...message, turn }, undefined, data);
    const error = await answer;
    listeners.delete(turn);
    clearTimeout(timer);
    if (error) throw new Error(error);
  }

  /** @param {File[]} files */
  async function send(files) {
    await ask({ type: "begin", files: files.map(({ name, size }) => [name, size]) });
    for (const [number, file] of files.entries()) {
      for (let at = 0; at < file.size; at += PIECE) {
        status.textContent = `${file.name}: ${Math.round((100 * at) / file.size)}%`;
        await ask({ type: "piece", number }, await file.slice(at, at + PIECE).arrayBuffer());
      }
    }
    status.textContent = "Reading…";
    await ask({ type: "end" });
  }

  input.onchange = async () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // or the same file could not be chosen again
    if (!files.length) return;
    button.disabled = true;
    try {
      await send(files);
      status.textContent = "";
    } catch (error) {
      status.textContent = `Not uploaded: ${/** @type {Error} */ (error).message}`;
    }
    button.disabled = false;
  };
}

export default { render };
