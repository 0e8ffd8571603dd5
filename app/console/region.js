// A page with the boxes found on it. Dragging, or typing, marks another.

import { button, field, h } from "./dom.js";

export function regionPicker({ width, height, preview, signatures }, onRegion) {
  const placed = (box) => ({
    left: `${(100 * box.x) / width}%`,
    top: `${(100 * box.y) / height}%`,
    width: `${(100 * box.width) / width}%`,
    height: `${(100 * box.height) / height}%`,
  });
  const drawn = h("div.box.drawn", { hidden: true });
  let start = null;

  function point({ clientX, clientY }) {
    const shown = page.getBoundingClientRect();
    const within = (share, size) => Math.round(Math.min(Math.max(share, 0), 1) * size);
    return { x: within((clientX - shown.left) / shown.width, width), y: within((clientY - shown.top) / shown.height, height) };
  }

  function box(event) {
    const { x, y } = point(event);
    return { x: Math.min(x, start.x), y: Math.min(y, start.y), width: Math.abs(x - start.x), height: Math.abs(y - start.y) };
  }

  const page = h(
    "div.page",
    {
      onpointerdown: (event) => {
        start = point(event);
        page.setPointerCapture(event.pointerId);
      },
      onpointermove: (event) => {
        if (!start) return;
        drawn.hidden = false;
        Object.assign(drawn.style, placed(box(event)));
      },
      onpointerup: (event) => {
        const marked = start && box(event);
        [start, drawn.hidden] = [null, true];
        if (marked?.width > 10 && marked.height > 10) onRegion(Object.values(marked).join());
      },
    },
    h("img", { src: preview, alt: "The whole page", draggable: "false" }),
    signatures.map((signature) => h("div.box", { style: placed(signature.box) })),
    drawn,
  );
  const typed = h("input", { value: Object.values(signatures[0]?.box ?? {}).join() });
  const label = "Drag on the page, or type x, y, width, height";
  return h("div.stack", page, h("div.row", field(label, typed), button("Mark", () => onRegion(typed.value))));
}
