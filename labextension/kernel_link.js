// The page's end of sycl_widgets/magics/toolbar.py, for whichever kernel a notebook has.

import { KernelMessage } from "./shared.js";

// Its target and its id. Neither end opens it, as the other would log an error if it lacked us.
const COMM = "sycl_widgets.toolbar";
const FINAL_STATES = ["restarting", "autorestarting", "starting", "terminating", "dead"];

export class KernelLink {
  #session;
  #hear;
  #hasLooked = false;

  /** `hear` gets each message of the kernel's, and `{ device: null }` when that has ended. */
  constructor(session, hear) {
    [this.#session, this.#hear] = [session, hear];
    // Disposing of the session disconnects these.
    session.iopubMessage.connect((_, message) => this.#onMessage(message));
    session.kernelChanged.connect(() => this.#forget());
    session.connectionStatusChanged.connect((_, status) => status === "connected" && this.#look());
    session.statusChanged.connect((_, status) => {
      if (FINAL_STATES.includes(status)) this.#forget();
      else if (status === "idle" && !this.#hasLooked) this.#look();
    });
    this.#look();
  }

  get #kernel() {
    return this.#session.session?.kernel;
  }

  ask(request) {
    const { clientId: session, username } = this.#kernel;
    const content = { comm_id: COMM, data: { request } };
    const message = KernelMessage.createMessage({ msgType: "comm_msg", channel: "shell", session, username, content });
    this.#kernel.sendShellMessage(message);
  }

  #forget() {
    this.#hasLooked = false;
    this.#hear({ device: null });
  }

  /** For a kernel that loaded the extension before this page came. */
  async #look() {
    const kernel = this.#kernel;
    if (kernel?.connectionStatus !== "connected") return;
    this.#hasLooked = true;
    const reply = await kernel.requestCommInfo({ target_name: COMM }).catch(() => null);
    if (reply?.content.comms?.[COMM] && kernel === this.#kernel) this.ask("device");
  }

  #onMessage({ header, content }) {
    if (header.msg_type === "comm_msg" && content.comm_id === COMM) this.#hear(content.data);
  }
}
