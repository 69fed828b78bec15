// Bringing photos: drop, paste, camera and crop. Each ends in an ordinary form.
"use strict";

const uploadForm = () => document.querySelector("[data-drop]");

function complain(form, words) {
  const note = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  note.textContent = words;
  form.querySelector(".outcome").replaceChildren(note);
}

function send(form, files) {
  const input = form.querySelector(".picker");
  const chosen = new DataTransfer();
  for (const file of input.multiple ? files : files.slice(0, 1)) chosen.items.add(file);
  input.files = chosen.files;
  form.requestSubmit();
}

// Sending

// The server would reduce a large photo anyway. In a class, doing it here spares it and the Wi-Fi.
const isLargePhoto = (file) => file.type === "image/jpeg" && file.size > 700_000;

async function reduced(file, side) {
  const name = file.webkitRelativePath || file.name;
  if (!isLargePhoto(file)) return new File([file], name);
  let data = file;
  try {
    const photo = await createImageBitmap(file), scale = Math.min(1, side / Math.max(photo.width, photo.height));
    const size = { width: Math.round(photo.width * scale), height: Math.round(photo.height * scale) };
    const canvas = Object.assign(document.createElement("canvas"), size), pen = canvas.getContext("2d");
    // A browser that hides what a canvas holds would send noise in place of the photo.
    pen.fillStyle = "#123456";
    pen.fillRect(0, 0, 1, 1);
    const isTrue = [0x12, 0x34, 0x56].every((level, n) => Math.abs(pen.getImageData(0, 0, 1, 1).data[n] - level) < 3);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(photo, 0, 0, size.width, size.height);
    photo.close();
    if (isTrue && scale < 1) data = (await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92))) ?? file;
  } catch {} // The server reads it as it is, or says what is wrong with it.
  return new File([data], name, { type: file.type });
}

document.addEventListener("htmx:confirm", async (event) => {
  const form = event.target, side = form.dataset?.reduces;
  const input = side && [...form.querySelectorAll(".picker")].find((each) => [...each.files].some(isLargePhoto));
  if (!input) return;
  event.preventDefault();
  form.classList.add("htmx-request");
  const smaller = new DataTransfer();
  for (const file of [...input.files]) smaller.items.add(await reduced(file, side));
  input.files = smaller.files;
  form.classList.remove("htmx-request");
  event.detail.issueRequest(true);
});

// A phone's own camera, where the page cannot show a live one.
document.addEventListener("change", ({ target }) => {
  if (target.matches("[capture]") && target.form.elements.camera) target.form.elements.camera.value = "yes";
}, true);

document.addEventListener("htmx:beforeRequest", (event) => {
  const form = event.target;
  if (!form.matches("[data-drop]")) return;
  const files = [...form.querySelectorAll(".picker")].flatMap((input) => [...input.files]);
  const most = Number(form.dataset.mostBytes);
  form.querySelector(".outcome").replaceChildren();
  // The running import ends by loading its report, which would cut a second upload short.
  if (document.querySelector("#import .working")) {
    complain(form, "Wait until the photos below have been added, then add these again.");
    event.preventDefault();
  }
  // The server would refuse it too, but a browser shows that only as a broken connection.
  if (files.reduce((bytes, file) => bytes + file.size, 0) > most) {
    complain(form, `That is more than ${(most / 1e6).toLocaleString("en")} MB. Send less at a time.`);
    event.preventDefault();
  }
  for (const input of form.querySelectorAll(".picker, [name=camera]")) input.value = "";
});

// htmx halts without a word when the consent box is not ticked.
document.addEventListener("htmx:validation:halted", ({ target }) => {
  target.reportValidity();
  for (const input of target.querySelectorAll(".picker")) input.value = "";
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.matches("[data-drop]") && target.querySelector("progress");
  if (bar && detail.total) bar.value = detail.loaded / detail.total;
});

// Dropping and pasting

async function filesOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))]; // the path says who it is
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    // A reader gives at most 100 entries a call.
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map(filesOf))).flat());
  }
}

const carriesFiles = (event) => uploadForm() && event.dataTransfer.types.includes("Files");

document.addEventListener("dragover", (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", async (event) => {
  if (!carriesFiles(event)) return;
  event.preventDefault();
  document.body.classList.remove("dragging");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesOf(entry) : [item.getAsFile()];
  });
  try {
    send(uploadForm(), (await Promise.all(found)).flat());
  } catch {
    complain(uploadForm(), "The browser could not read what was dropped. Use the button instead.");
  }
});

document.addEventListener("paste", ({ clipboardData }) => {
  if (uploadForm() && clipboardData.files.length) send(uploadForm(), [...clipboardData.files]);
});

// The camera. Plain HTTP has none, but a phone's own opens through the file input.

let hasCamera = Boolean(navigator.mediaDevices?.getUserMedia);

function offerCamera() {
  for (const each of document.querySelectorAll(".with-camera")) each.hidden = !hasCamera;
  for (const each of document.querySelectorAll(".without-camera")) each.hidden = hasCamera;
}
htmx.onLoad(offerCamera);

async function openCamera(form, shots) {
  const person = form.elements.person;
  if (person && !person.value.trim()) {
    complain(form, "Type the person's name first.");
    return person.focus();
  }
  if (!form.reportValidity()) return;
  const dialog = form.querySelector("dialog");
  const video = dialog.querySelector("video");
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } });
  } catch {
    hasCamera = false;
    offerCamera();
    return complain(form, "The browser offers no camera, or may not use it. Choose a photo instead.");
  }
  const shoot = dialog.querySelector("[data-shoot]");
  dialog.onclose = () => video.srcObject.getTracks().forEach((track) => track.stop());
  dialog.querySelector("[data-close]").onclick = () => dialog.close();
  shoot.onclick = async () => {
    shoot.disabled = true;
    const files = await burst(dialog, video, shots);
    shoot.disabled = false;
    if (dialog.open && form.elements.camera) form.elements.camera.value = "yes";
    if (dialog.open) send(form, files);
    dialog.close();
  };
  await video.play();
  dialog.showModal();
}

const PROMPTS = [
  "Look at the camera.",
  "Turn a little to your left.",
  "Turn a little to your right.",
  "Look at the camera, and smile.",
  "Move a little closer, and lift your chin.",
];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The middle of a frame as 32 x 32 grey levels, with mean 0 and length 1.
function sketch(frame) {
  const small = Object.assign(document.createElement("canvas"), { width: 128, height: 128 }).getContext("2d");
  const side = 0.7 * Math.min(frame.width, frame.height);
  small.drawImage(frame, (frame.width - side) / 2, (frame.height - side) / 2, side, side, 0, 0, 128, 128);
  const { data } = small.getImageData(0, 0, 128, 128);
  const cells = new Array(32 * 32).fill(0);
  for (let at = 0; at < 128 * 128; at++) cells[(at >> 9) * 32 + ((at & 127) >> 2)] += data[4 * at + 1];
  const mean = cells.reduce((sum, cell) => sum + cell) / cells.length;
  const length = Math.hypot(...cells.map((cell) => cell - mean)) || 1;
  return cells.map((cell) => (cell - mean) / length);
}

// Each prompt waits a few seconds for a frame that differs from those already kept.
async function burst(dialog, video, shots) {
  const frame = document.createElement("canvas");
  const status = dialog.querySelector("[role=status]");
  const [files, kept] = [[], []];
  for (const prompt of PROMPTS.slice(0, shots)) {
    status.textContent = `${prompt} (${files.length} of ${shots} taken)`;
    for (const wait of files.length ? [1000, 400, 400, 400, 400] : [0]) {
      await pause(wait);
      if (!dialog.open) return files;
      Object.assign(frame, { width: video.videoWidth, height: video.videoHeight });
      frame.getContext("2d").drawImage(video, 0, 0);
      const seen = sketch(frame);
      if (kept.some((old) => old.reduce((sum, cell, at) => sum + cell * seen[at], 0) > 0.99)) continue;
      kept.push(seen);
      const blob = await new Promise((resolve) => frame.toBlob(resolve, "image/jpeg", 0.92));
      files.push(new File([blob], `IMG_${Date.now()}.jpg`));
      break;
    }
  }
  return files;
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.camera) openCamera(target.form, Number(target.dataset.camera));
});

// Cropping: four sliders hold the box, and dragging moves the first two.

function drawCrop(cropper) {
  const [x, y, width, tilt] = [...cropper.querySelectorAll("input")].map((input) => input.value);
  const place = `translate(${x} ${y}) rotate(${tilt}) scale(${width})`;
  cropper.querySelector(".chosen").setAttribute("transform", place);
}

function dragCrop(event) {
  const photo = event.target.closest?.(".cropper svg");
  if (!photo || !event.buttons) return;
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(photo.getScreenCTM().inverse());
  const [x, y] = photo.parentNode.querySelectorAll("input");
  [x.value, y.value] = [at.x, at.y];
  drawCrop(photo.parentNode);
}

document.addEventListener("pointerdown", dragCrop);
document.addEventListener("pointermove", dragCrop);
document.addEventListener("input", ({ target }) => {
  if (target.closest(".cropper")) drawCrop(target.closest(".cropper"));
});
