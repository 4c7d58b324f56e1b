// The active device in a notebook's toolbar. A click opens the explorer under it.

import { KernelLink } from "./kernel_link.js";
import { Widget } from "./shared.js";

const WIDGET = "application/vnd.jupyter.widget-view+json";
const MARGIN = 8;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export class DeviceButton extends Widget {
  #kind = element("span", { className: "sw-toolbar-kind" });
  #id = element("span");
  #popover = element("div", { className: "sw-popover", popover: "auto", role: "dialog", ariaLabel: "SYCL devices" });
  #button = element("button", { type: "button", popoverTargetElement: this.#popover, ariaHasPopup: "dialog" });
  #rendermime;
  #tree = null;

  constructor({ toolbar, sessionContext, content }) {
    super();
    this.#rendermime = content.rendermime;
    this.addClass("sw-device-button");
    this.#button.append(this.#kind, this.#id);
    this.node.append(this.#button);
    this.hide();
    document.body.append(this.#popover);
    if (!toolbar.insertBefore("kernelName", "sycl-device", this)) toolbar.addItem("sycl-device", this);

    const link = new KernelLink(sessionContext, ({ device, tree }) =>
      tree ? this.#showTree(tree) : this.#showDevice(device),
    );
    this.#popover.addEventListener("beforetoggle", ({ newState }) => {
      if (newState === "closed") return;
      const { bottom, right } = this.#button.getBoundingClientRect();
      this.#popover.style.setProperty("--sw-top", `${bottom + MARGIN / 2}px`);
      this.#popover.style.setProperty("--sw-right", `${Math.max(innerWidth - right, MARGIN)}px`);
      link.ask("tree");
    });
    this.#popover.addEventListener("toggle", ({ newState }) => {
      if (newState === "closed" && document.activeElement === document.body) this.#button.focus();
    });
  }

  dispose() {
    this.#forgetTree();
    this.#popover.remove();
    super.dispose();
  }

  #showDevice(device) {
    if (this.isDisposed) return;
    this.setHidden(!device);
    if (!device) {
      this.#popover.togglePopover(false);
      return this.#forgetTree();
    }
    this.#button.dataset.kind = this.#kind.textContent = device.kind;
    this.#id.textContent = device.id;
    this.#button.title = `Active SYCL device: ${device.name}. Click to choose another.`;
  }

  async #showTree(data) {
    const id = data[WIDGET].model_id;
    if (this.isDisposed || this.#tree?.id === id) return;
    this.#forgetTree();
    const renderer = this.#rendermime.createRenderer(this.#rendermime.preferredMimeType(data, "any"));
    this.#tree = { id, renderer };
    Widget.attach(renderer, this.#popover);
    await renderer.renderModel(this.#rendermime.createModel({ data, trusted: true }));
  }

  #forgetTree() {
    this.#tree?.renderer.dispose();
    this.#tree = null;
  }
}
