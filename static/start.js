// The figures of Start here. This moves points and drops their shadows; the best lines come from
// the server's core.
"use strict";

const placeOf = ({ cx, cy }) => [cx.baseVal.value, cy.baseVal.value];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const meanOf = (values) => sum(values) / values.length;

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

class Figure {
  constructor(plot) {
    this.plot = plot;
    this.whole = plot.closest("figure");
    [this.x0, this.y0, this.scale] = plot.dataset.frame.split(" ").map(Number);
  }
  part = (selector) => this.whole.querySelector(selector);
  parts = (selector) => [...this.whole.querySelectorAll(selector)];
  show = (name, text) => this.parts(`[data-shows=${name}]`).forEach((each) => (each.textContent = text));
  numbersAt = ([x, y]) => [(x - this.x0) / this.scale, (this.y0 - y) / this.scale];

  nearest(circles, [x, y]) {
    const gap = (circle) => Math.hypot(placeOf(circle)[0] - x, placeOf(circle)[1] - y);
    return circles.reduce((best, each) => (gap(each) < gap(best) ? each : best));
  }

  // `start` gets the place of a press, and returns what to do with each place from then on.
  onDrag(start) {
    const place = (event) => pointIn(this.plot, event).map((each) => within(each, 6, 394));
    this.plot.onmousedown = (event) => event.preventDefault(); // or Safari selects the text beside it
    this.plot.onpointerdown = (event) => {
      const move = start(place(event));
      this.plot.setPointerCapture(event.pointerId);
      this.plot.onpointermove = (event) => move(place(event));
      move(place(event));
    };
    this.plot.onlostpointercapture = () => (this.plot.onpointermove = null);
  }

  onArrows(move) {
    this.plot.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow || !event.target.cx) return;
      event.preventDefault();
      move(event.target, placeOf(event.target).map((each, axis) => within(each + 10 * arrow[axis], 6, 394)));
    };
  }
}

function withRing(figure, describe) {
  const ring = figure.part(".handle"), photos = figure.parts("[data-photo]");
  function move([cx, cy]) {
    set(ring, { cx, cy });
    const nearest = figure.nearest(photos, [cx, cy]), image = figure.part("[data-shows=photo]");
    if (image.getAttribute("src") !== nearest.dataset.photo) image.src = nearest.dataset.photo;
    describe([cx, cy], nearest);
  }
  figure.onDrag(() => move);
  figure.onArrows((_, place) => move(place));
}

// Returns a function that turns the line, to an angle or towards a place.
function withLine(figure, describe) {
  const slider = figure.part("[data-angle]"), points = figure.parts(".point");
  const mean = () => [0, 1].map((axis) => meanOf(points.map((each) => placeOf(each.lastChild)[axis])));
  function turn(to) {
    const [mx, my] = mean();
    const degrees = Array.isArray(to) ? (Math.atan2(my - to[1], to[0] - mx) * 180) / Math.PI : to;
    slider.value = to === 180 ? to : (degrees + 180) % 180;
    const ux = Math.cos((degrees * Math.PI) / 180), uy = -Math.sin((degrees * Math.PI) / 180);
    set(figure.part(".line"), { x1: mx - 600 * ux, y1: my - 600 * uy, x2: mx + 600 * ux, y2: my + 600 * uy });
    set(figure.part(".mean"), { cx: mx, cy: my });
    describe(points.map(({ children: [stick, shadow, dot], classList }) => {
      const [x, y] = placeOf(dot), along = (x - mx) * ux + (y - my) * uy, off = (y - my) * ux - (x - mx) * uy;
      set(stick, { x1: x, y1: y, x2: mx + along * ux, y2: my + along * uy });
      set(shadow, { cx: mx + along * ux, cy: my + along * uy });
      return { along: along / figure.scale, off: off / figure.scale, person: classList[1] };
    }));
  }
  slider.oninput = () => turn(+slider.value);
  figure.onDrag(() => turn);
  return turn;
}

const FIGURES = {
  pixels(figure) {
    withRing(figure, (place) => {
      const levels = figure.numbersAt(place).map((each) => within(Math.round(each), 0, 255));
      figure.parts(".face rect").forEach((half, n) => set(half, { fill: `rgb(${Array(3).fill(levels[n])})` }));
      figure.show("place", levels.join(", "));
    });
  },

  nearest(figure) {
    withRing(figure, ([x1, y1], nearest) => {
      const [x2, y2] = placeOf(nearest);
      set(figure.part(".link"), { x1, y1, x2, y2 });
      mix(figure.part("[data-mix]"), figure.numbersAt([x1, y1]));
      figure.show("person", nearest.dataset.person);
    });
  },

  line(figure) {
    const slider = figure.part("[data-angle]"), button = figure.part("[data-reveal]"), dots = figure.parts(".dot");
    const best = +slider.defaultValue, home = dots.map(placeOf);
    let isRevealed = false, isAsking = false, isStale = false;
    const turn = withLine(figure, (points) => {
      const [variance, error] = ["along", "off"].map((side) => sum(points.map((p) => p[side] ** 2)) / (points.length - 1));
      for (const [name, value] of Object.entries({ variance, error, sum: variance + error })) figure.show(name, value.toFixed(1));
      set(figure.part(".shares .kept"), { width: (100 * variance) / (variance + error) });
      const isFound = Math.abs(Math.sin(((slider.value - best) * Math.PI) / 180)) < 0.06;
      figure.show("hint", isRevealed ? "Now drag the points." : isFound ? "You found it." : "Can you make the error smaller?");
    });
    async function follow() {
      isStale = true;
      if (isAsking) return;
      for (isAsking = true; isStale; await pause(60)) {
        isStale = false;
        const points = dots.flatMap((dot) => figure.numbersAt(placeOf(dot))).map((each) => each.toFixed(2));
        try {
          const { angle } = await (await fetch(`${figure.whole.dataset.url}?points=${points}`)).json();
          if (isRevealed) turn(angle);
        } catch {
          figure.show("hint", "Eigenweb did not answer, so the line stayed.");
        }
      }
      isAsking = false;
    }
    // One point among forty has too little weight to turn the line, so its neighbours come along.
    function handful(dot) {
      const [x, y] = placeOf(dot), offsets = dots.map((each) => [each, placeOf(each)[0] - x, placeOf(each)[1] - y]);
      return offsets.sort((a, b) => Math.hypot(a[1], a[2]) - Math.hypot(b[1], b[2])).slice(0, 8);
    }
    function move(held, [x, y]) {
      for (const [dot, dx, dy] of held) set(dot, { cx: within(x + dx, 6, 394), cy: within(y + dy, 6, 394) });
      turn(+slider.value);
      follow();
    }
    button.onclick = () => {
      isRevealed = !isRevealed;
      button.textContent = isRevealed ? "Start again" : "Show the best line";
      dots.forEach((dot, n) => set(dot, { cx: home[n][0], cy: home[n][1] }));
      const movable = { tabindex: 0, role: "application", "aria-label": "A point. Arrow keys move it." };
      for (const dot of dots.slice(0, 3)) isRevealed ? set(dot, movable) : Object.keys(movable).forEach((name) => dot.removeAttribute(name));
      turn(isRevealed ? best : best + 70);
    };
    figure.onDrag((place) => (isRevealed ? move.bind(null, handful(figure.nearest(dots, place))) : turn));
    figure.onArrows((dot, place) => move(handful(dot), place));
    turn(best + 70);
  },

  fisher(figure) {
    const turn = withLine(figure, (points) => {
      const [one, other] = ["one", "other"].map((who) => meanOf(points.filter((p) => p.person === who).map((p) => p.along)));
      const mixed = points.filter((p) => Math.abs(p.along - one) < Math.abs(p.along - other) !== (p.person === "one"));
      figure.show("mixed", `${mixed.length} of ${points.length}`);
    });
    for (const button of figure.parts("[data-turn]")) button.onclick = () => turn(+button.dataset.turn);
    turn(+figure.part("[data-angle]").defaultValue);
  },
};
for (const plot of document.querySelectorAll("[data-plot]")) FIGURES[plot.dataset.plot](new Figure(plot));

for (const slider of document.querySelectorAll("[data-frames]")) {
  const frames = [...document.getElementById(`${slider.id}-frames`).children];
  slider.oninput = () => {
    frames.forEach((frame, n) => (frame.hidden = n !== +slider.value));
    set(slider, { "aria-valuetext": frames[slider.value].textContent.replace(/\s+/g, " ") });
  };
  slider.value = 0;
  slider.oninput();
}
