// Signature images. They need the key, so each is fetched and shown from memory.

import { blob } from "./api.js";
import { button, dialog, fill, h } from "./dom.js";

export function picture(path, caption, ...below) {
  const frame = h("div.frame", h("span.muted", "Loading…"));
  blob(`images/${path}`).then(
    (content) => {
      const reader = new FileReader();
      reader.onload = () => fill(frame, zoomable(reader.result, caption));
      reader.readAsDataURL(content);
    },
    (error) => fill(frame, h("span.muted", error.code === "image_not_found" ? "Erased" : error.message)),
  );
  return h("figure", frame, h("figcaption", h("strong", caption), below));
}

export const zoomable = (src, alt) =>
  button(h("img", { src, alt }), () => dialog(alt, h("img.zoomed", { src, alt })).classList.add("wide"), {
    class: "zoom",
    title: "Enlarge",
  });
