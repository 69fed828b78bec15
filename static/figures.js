// Figures that move under the hand. The server sends the numbers, and this only adds them up.
"use strict";

// Draws `weights` of an image's `data-mix`: a picture, and some changes to it.
function mix(image, weights) {
  const { shape, steps, layers } = (image.mixture ??= JSON.parse(image.dataset.mix));
  const bytes = (image.bytes ??= Uint8Array.from(atob(layers), (each) => each.charCodeAt(0)));
  const [height, width] = shape, count = height * width, picture = new ImageData(width, height);
  for (let pixel = 0; pixel < count; pixel++) {
    let level = bytes[pixel];
    weights.forEach((weight, j) => (level += weight * steps[j] * (bytes[(j + 1) * count + pixel] - 128)));
    picture.data.set([level, level, level, 255], 4 * pixel);
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").putImageData(picture, 0, 0);
  image.src = canvas.toDataURL();
}

// Where a pointer is, in the units of an SVG element.
function pointIn(element, { clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(element.getScreenCTM().inverse());
  return [x, y];
}

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const within = (value, least, most) => Math.min(most, Math.max(least, value));

// The Map shows the face at its marker.
function probe(map, x, y) {
  const [across, up] = map.dataset.map.split(" "), marker = map.querySelector(".marker");
  marker.setAttribute("cx", (x = within(x, -395, 395)));
  marker.setAttribute("cy", (y = within(y, -265, 265)));
  mix(document.getElementById("probe"), [x / across, -y / up]);
}
for (const kind of ["pointerdown", "pointermove"]) {
  document.addEventListener(kind, (event) => {
    const map = event.buttons && event.target.closest?.("[data-map]");
    if (map) probe(map, ...pointIn(map, event));
  });
}
document.addEventListener("keydown", (event) => {
  const arrow = ARROWS[event.key], map = event.target;
  if (!arrow || !map.dataset?.map) return;
  event.preventDefault();
  const { cx, cy } = map.querySelector(".marker");
  probe(map, cx.baseVal.value + 15 * arrow[0], cy.baseVal.value + 15 * arrow[1]);
});

// Play moves a slider to its end, slowly at first. It waits for each result before the next.
document.addEventListener("click", ({ target: button }) => {
  if (!button.dataset?.play) return;
  const slider = document.querySelector(`[data-sets="${button.dataset.play}"], #${button.dataset.play}[type=range]`);
  const show = (on) => {
    clearInterval(button.playing);
    button.setAttribute("aria-pressed", on);
    button.textContent = on ? "Pause" : "Play";
  };
  if (button.getAttribute("aria-pressed") === "true") return show(false);
  show(true);
  let next = button.paused === slider.value ? +slider.value : +slider.min;
  button.playing = setInterval(() => {
    if (document.querySelector("#result.htmx-request")) return;
    slider.value = next;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    button.paused = next < slider.max && slider.value;
    if (!button.paused) show(false);
    next = Math.max(next + 1, Math.floor(next * 1.11));
  }, slider.max - slider.min < 30 ? 550 : 220);
});
