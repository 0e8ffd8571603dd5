// Take signatures from the pad, from files that are chosen, dropped or pasted, or from the camera.

import { button, dialog, h } from "./dom.js";
import SignaturePad from "./vendor/signature_pad.js";

let pasteTarget = null;
document.addEventListener("paste", ({ clipboardData }) => {
  const target = pasteTarget?.isConnected ? pasteTarget : document.querySelector(".capture");
  if (clipboardData.files.length) target?.take(clipboardData.files);
});

export function capture(name, onFile) {
  const take = (files) => [...files].forEach((file) => onFile(file));
  const chosen = ({ target }) => {
    take(target.files);
    target.value = "";
  };
  const files = h("input", { type: "file", multiple: true, hidden: true, "aria-label": `${name} files`, onchange: chosen });
  const photos = h("input", { type: "file", accept: "image/*", capture: "environment", hidden: true, onchange: chosen });
  const canvas = h("canvas", { role: "img", "aria-label": `${name} pad` });
  // Every point is kept, since the pen's timing is most of the evidence.
  const pad = new SignaturePad(canvas, { minWidth: 1, maxWidth: 2.2, penColor: "#14213d", throttle: 0, minDistance: 0 });
  new ResizeObserver(() => {
    const strokes = pad.toData();
    [canvas.width, canvas.height] = [canvas.offsetWidth, canvas.offsetHeight].map((side) => side * devicePixelRatio);
    canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    pad.fromData(strokes);
  }).observe(canvas);

  function usePad() {
    if (pad.isEmpty()) throw new Error("The pad is empty. Sign on it first.");
    take([new Blob([JSON.stringify(pad.toData())])]);
    pad.clear();
  }

  const element = h(
    "div.capture",
    {
      role: "group",
      "aria-label": name,
      onpointerdown: () => (pasteTarget = element),
      onfocusin: () => (pasteTarget = element),
      ondragover: (event) => event.preventDefault(),
      ondrop: (event) => {
        event.preventDefault();
        take(event.dataTransfer.files);
      },
    },
    h("div.pad", canvas, h("span", "Sign here, or drop or paste a file")),
    h(
      "div.row",
      button("Use this signature", usePad, { class: "accent" }),
      button("Clear", () => pad.clear()),
      button("Choose files", () => files.click()),
      // Without a secure context there is no live camera, but a tablet still offers its own.
      button("Camera", () => (navigator.mediaDevices ? photograph(take) : photos.click())),
    ),
    files,
    photos,
  );
  element.take = take;
  element.takePad = () => pad.isEmpty() || usePad();
  return element;
}

async function photograph(take) {
  const wanted = { video: { facingMode: "environment", width: { ideal: 1920 } } };
  const stream = await navigator.mediaDevices.getUserMedia(wanted).catch(() => {
    throw new Error("No camera could be opened. Allow it in the browser, or choose a file.");
  });
  const video = h("video.zoomed", { autoplay: true, playsinline: true });
  video.srcObject = stream;
  const shoot = () => {
    const still = h("canvas", { width: video.videoWidth, height: video.videoHeight });
    still.getContext("2d").drawImage(video, 0, 0);
    still.toBlob((photo) => photo && take([photo]), "image/jpeg", 0.92);
    viewfinder.close();
  };
  const viewfinder = dialog("Fill the frame with the signature", video, button("Take the photo", shoot, { class: "primary" }));
  viewfinder.addEventListener("close", () => stream.getTracks().forEach((track) => track.stop()));
}
