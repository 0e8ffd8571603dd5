// Signature images. They need the key, so each is fetched and shown from memory.

import { blob } from "./api.js";
import { button, dialog, fill, h } from "./dom.js";

export const picture = (id, ...words) => pictureAt(`images/${id}`, ...words);

export const wholeCheque = ({ id, sides }) =>
  sides.length > 0 && h("div.pair.cheque", sides.map((side) => pictureAt(`reviews/${id}/images/${side}`, `The whole ${side}`)));

function pictureAt(path, caption, ...below) {
  const frame = h("div.frame", h("span.muted", "Loading…"));
  blob(path).then(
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
