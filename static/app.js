// Sliders, and the small things that make htmx pages feel whole.
"use strict";

// A slider and its text box follow each other. The box is what the form sends.
document.addEventListener("input", ({ target }) => {
  if (target.dataset.sets) {
    target.form.elements[target.dataset.sets].value = target.value;
    htmx.trigger(target.form, "slide");
  } else if (target.id && target.value && !isNaN(target.value)) {
    const slider = document.querySelector(`[data-sets="${CSS.escape(target.id)}"]`);
    if (slider) slider.value = target.value;
  }
});

// Letting go of a slider would ask again for what is already on its way.
document.addEventListener("change", (event) => {
  if (event.target.dataset.sets) event.stopPropagation();
}, true);

// Enter presses the button beside the box, and not the form's first.
document.addEventListener("keydown", (event) => {
  const action = event.target.dataset?.enter;
  if (event.key !== "Enter" || !action) return;
  event.preventDefault();
  event.target.form.querySelector(`button[value=${action}]`).click();
});

// What the reader has opened stays open when a result is swapped.
let opened = [];
const summaries = () => [...document.querySelectorAll("#result details > summary")];
document.addEventListener("htmx:beforeSwap", () => {
  opened = summaries().filter((each) => each.parentNode.open).map((each) => each.textContent);
});
document.addEventListener("htmx:afterSwap", () => {
  for (const each of summaries()) each.parentNode.open ||= opened.includes(each.textContent);
});

// A chart stays in place until the slider rests and its successor has loaded.
let redraw;
document.addEventListener("htmx:afterSwap", () => {
  clearTimeout(redraw);
  redraw = setTimeout(() => {
    for (const figure of document.querySelectorAll("[data-chart]")) {
      const image = figure.querySelector("img");
      if (image.getAttribute("src") !== figure.dataset.chart) image.src = figure.dataset.chart;
    }
  }, 90);
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) document.getElementById("offline").hidden = true;
});
document.addEventListener("htmx:sendError", () => {
  document.getElementById("offline").hidden = false;
});

// The bar of actions appears at the foot of the screen, and must not hide the photo just ticked.
document.addEventListener("change", ({ target }) => {
  const bar = target.matches(".people :checked") && document.querySelector(".actions");
  const hidden = bar && target.closest("li").getBoundingClientRect().bottom - bar.getBoundingClientRect().top;
  if (hidden > 0) scrollBy(0, hidden + 8);
});

// A result tells the sliders outside it where they stand, unless the user is moving one.
document.addEventListener("htmx:afterSwap", () => {
  for (const { dataset } of document.querySelectorAll("[data-slider]")) {
    const slider = document.querySelector(`[data-sets="${dataset.slider}"]`);
    if (slider && slider !== document.activeElement) Object.assign(slider, { max: dataset.most, value: dataset.value });
  }
});

// Some values hold only beside others, as a threshold does for one model.
for (const kind of ["input", "change"]) {
  document.addEventListener(kind, ({ target }) => {
    const name = target.dataset.sets ?? target.name;
    for (const box of target.form?.querySelectorAll(`[data-of~="${CSS.escape(name)}"]`) ?? []) box.value = "";
  }, true);
}

// Leaving a box sends its value. A link that is pressed then must first learn that value too.
let pressed, wanted;
const isUpdating = () => document.querySelector("#result.htmx-request");
function follow(link) {
  const isTwin = (each) => each.pathname === link.pathname && each.textContent === link.textContent;
  (link.isConnected ? link : [...document.querySelectorAll("a[href]")].find(isTwin))?.click();
}
document.addEventListener("pointerdown", ({ target, button }) => (pressed = !button && target.closest("a[href]")));
document.addEventListener("pointerup", () => pressed && !pressed.isConnected && follow(pressed));
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !isUpdating() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  wanted = link;
});
document.addEventListener("htmx:afterRequest", ({ detail }) => setTimeout(() => {
  if (!wanted || isUpdating()) return;
  const link = wanted;
  wanted = null;
  if (detail.xhr.status < 400) follow(link);
}));

// A file that was mended and chosen again has the same name, which is no change to the browser.
document.addEventListener("htmx:afterRequest", ({ target }) => {
  if (target.matches?.("form[data-again]")) target.reset();
});

// Safari shows the old page on Back, with its fields reset, so they no longer match its result.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// A worksheet shows the lab in a frame: beside the step in hand, or on a phone over it.
document.documentElement.classList.toggle("framed", top !== self);
function showFigure(step) {
  const frame = document.querySelector("#figure iframe"), link = step?.querySelector("[target=figure]");
  if (!link) return;
  for (const each of document.querySelectorAll(".step")) each.classList.toggle("current", each === step);
  // Replacing keeps the frame's pages out of the Back button's list.
  if (frame.dataset.shows !== link.href) frame.contentWindow.location.replace((frame.dataset.shows = link.href));
}
const isBeside = () => getComputedStyle(document.getElementById("figure")).position === "sticky";
for (const kind of ["focusin", "click"]) {
  document.addEventListener(kind, (event) => {
    const step = event.target.closest?.(".step"), isAsked = kind === "click" && event.target.target === "figure";
    if (isAsked) event.preventDefault();
    if (isAsked) delete document.querySelector("#figure iframe").dataset.shows;
    if (step && (isAsked || (document.getElementById("figure") && isBeside()))) showFigure(step);
    if (isAsked && !isBeside()) location.hash = "figure";
    if (kind === "click" && event.target.matches("#figure > button")) history.back();
  });
}

// The worksheet editor asks before its unsaved text is left behind.
let isSaving = false;
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => (isSaving = Boolean(detail.xhr.getResponseHeader("HX-Redirect"))));
addEventListener("beforeunload", (event) => {
  const text = document.querySelector("[data-unsaved] textarea");
  if (text && text.value !== text.defaultValue && !isSaving) event.preventDefault();
});

// The address follows the result. Safari throws after 100 changes in 30 seconds, so they are paced.
let address, pacing;
function showAddress() {
  if (address) history.replaceState(null, "", address);
  pacing = address && setTimeout(showAddress, 400);
  address = null;
}
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  address = detail.xhr.getResponseHeader("X-Page-Url") ?? address;
  if (!pacing) showAddress();
});
document.addEventListener("click", ({ target }) => {
  if (address && target.closest("a[href]")) history.replaceState(null, "", address);
}, true);
