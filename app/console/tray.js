// The signatures taken so far, each as the service will see it: cleaned, with its quality findings.

import { form, post } from "./api.js";
import { capture } from "./capture.js";
import { button, field, fill, h, notice } from "./dom.js";
import { zoomable } from "./pictures.js";
import { regionPicker } from "./region.js";

export function tray(name, { most = 12, kind = () => "signature", onChange = () => {} } = {}) {
  const items = [];
  const source = capture(name, add);
  const list = h("div.tray", { "aria-live": "polite" });

  function add(file) {
    if (items.length === most) remove(items[0]);
    const item = { file, element: h("div.item") };
    items.push(item);
    list.append(item.element);
    read(item);
  }

  function remove(item) {
    items.splice(items.indexOf(item), 1);
    item.element.remove();
    onChange();
  }

  async function read(item, changes = {}) {
    Object.assign(item, changes, { error: null, found: null, warning: null });
    fill(item.element, h("p.empty.loading", "Reading…"));
    const reading = { image: item.file, page: item.page };
    const extract = (fields) => post("extractions", form({ ...reading, ...fields }));
    const marking = item.marking || kind() === "cheque";
    const mine = extract({ document: kind(), region: item.region, preview: marking });
    item.reading = mine;
    const outcome = await mine.then((found) => ({ found, sheet: found }), (error) => ({ error }));
    // A page with no usable signature can still be shown, to mark one on.
    if (outcome.error && marking && !item.sheet) outcome.sheet = await extract({ document: "cheque", preview: true }).catch(() => null);
    if (item.reading !== mine) return;
    Object.assign(item, outcome, { marking });
    show(item);
    onChange();
  }

  function show(item) {
    const { found, error, sheet } = item;
    const findings = found?.signatures.flatMap((signature) => signature.findings) ?? [];
    const page = h("input", { type: "number", min: 1, onchange: () => read(item, { page: page.value }) });
    item.element.classList.toggle("whole", Boolean(item.marking && sheet?.preview));
    fill(
      item.element,
      item.marking && sheet?.preview && regionPicker(sheet, (region) => read(item, { region })),
      found?.signatures.map((signature) => h("div.frame", zoomable(signature.image, `${name} ${items.indexOf(item) + 1}`))),
      found?.signatures.length === 0 && notice("warning", "No signature was found. If there is one, mark it on the page."),
      error && notice("error", error.cause),
      ["page_required", "no_such_page"].includes(error?.code) && field("Page", page),
      findings.map((finding) => notice(finding.needs_review ? "error" : "warning", finding.message)),
      item.warning && notice("warning", item.warning),
      h(
        "div.row.spread",
        h("span.good", found?.signatures.length > 0 && !findings.length && !item.warning && "✓ Clear"),
        h(
          "span.row",
          !item.marking && item.file.name && button("Mark area", () => read(item, { marking: true, sheet: null }), { class: "quiet" }),
          button("Remove", () => remove(item), { class: "quiet" }),
        ),
      ),
    );
  }

  async function ready() {
    await Promise.allSettled(items.map((item) => item.reading));
    if (items.some((item) => !item.found)) throw new Error("One of the images cannot be used. Remove it, or take it again.");
    return items;
  }

  return {
    element: h("div.stack", source, list),
    items,
    // For when the form is sent: a signature still on the pad is meant to go too.
    require() {
      source.takePad();
      if (!items.length) throw new Error("There is no signature yet. Sign on the pad, or choose a file.");
    },
    reread: () => items.forEach((item) => read(item, { region: null, marking: false, sheet: null })),
    clear: () => [...items].forEach(remove),
    warn(item, warning) {
      if (item.warning === warning || !item.found) return;
      item.warning = warning;
      show(item);
    },

    // One request gives all its files one page and region, so where they differ the cleaned ink goes instead.
    async fields(name) {
      const marked = (await ready()).filter((item) => item.page || item.region);
      if (items.length === 1 && name === "image") return { image: items[0].file, page: items[0].page, region: items[0].region };
      const inks = marked.flatMap((item) => item.found.signatures);
      if (marked.length && (kind() === "cheque" || inks.some((ink) => ink.findings.some((finding) => finding.needs_review)))) {
        throw new Error("A marked image is not clean enough to go with others. Send it alone, or take it again.");
      }
      return { [name]: items.map((item) => (marked.includes(item) ? item.found.signatures[0].image : item.file)) };
    },
  };
}
