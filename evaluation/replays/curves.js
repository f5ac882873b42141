// The economy and army curves, and the time axis that they share with the timeline.
const TAP_PIXELS = 10;
const across = (tick) => `${(100 * tick) / lastTick}%`;

// A plot whose width is the game. `shapes` are stretched from a box of lastTick by 100; `labels` keep their size.
function timePlot(title, shapes, labels, seek, mostMarks) {
  const seconds = lastTick / replay.ticks_per_second, axis = [];
  const gap = [1, 5, 10, 30, 60, 120, 300, 600, 1800].find((each) => seconds / each <= mostMarks) ?? 3600 * Math.ceil(seconds / 21600);
  for (let tick = 0; tick <= lastTick; tick += gap * replay.ticks_per_second) {
    axis.push(
      make("line", { class: "grid", x1: across(tick), x2: across(tick), y2: "100%" }),
      make("text", { class: "minute", x: across(tick), y: "100%", dy: 14, "text-anchor": "middle" }, clock(tick)),
    );
  }
  const plot = make(
    "svg", { class: "plot", role: "img", "aria-label": title }, ...axis,
    make("svg", { viewBox: `0 0 ${lastTick} 100`, preserveAspectRatio: "none" }, ...shapes), ...labels,
    make("line", { class: "now", y2: "100%" }),
  );
  scrub(plot, plot, seek);
  return plot;
}

// Lets a pointer on `area` choose a time along `plot`. A mouse does so at once. A finger may be about to
// scroll the page, so it counts only once it has moved sideways, or is lifted where it landed.
function scrub(area, plot, seek) {
  let start = null, dragging = false;
  function follow({ clientX }) {
    const box = plot.getBoundingClientRect();
    seek(((clientX - box.left) / box.width) * lastTick);
  }
  const moved = (event) => [Math.abs(event.clientX - start.clientX), Math.abs(event.clientY - start.clientY)];
  area.onpointerdown = (event) => {
    start = event.isPrimary && event.button === 0 && !event.target.matches("input") ? event : null;
    dragging = event.pointerType === "mouse";
    if (start && dragging) follow(event);
  };
  area.onpointermove = (event) => {
    if (!start || event.buttons !== 1) return;
    const [sideways, down] = moved(event);
    dragging ||= sideways > Math.max(down, TAP_PIXELS);
    if (dragging) follow(event);
  };
  area.onpointerup = (event) => {
    if (start && Math.max(...moved(event)) <= TAP_PIXELS) follow(event);
    start = null;
  };
  area.onpointercancel = () => (start = null);
}

function incomeOf(seat) {
  const minute = 60 * replay.ticks_per_second;
  let from = 0;
  return replay.ticks.map((tick, index) => {
    while (replay.ticks[from + 1] <= tick - minute) from++;
    return Math.round(((seat.earned[index] - seat.earned[from]) * minute) / Math.max(tick - replay.ticks[from], minute));
  });
}

// Returns the function that moves the curves' cursors to a tick.
function startCurves(seek) {
  const curves = Object.entries({
    "Army value": (seat) => seat.army,
    "Lost so far": (seat) => seat.lost,
    "Income a minute": incomeOf,
    Cash: (seat) => seat.cash,
  }).map(([title, valuesOf]) => {
    const lines = replay.seats.map(valuesOf), peak = lines.flat().reduce((a, b) => Math.max(a, b), 100);
    const unit = 10 ** Math.floor(Math.log10(peak)) / 2, top = Math.ceil(peak / unit) * unit;
    const shapes = lines.map((values, seat) => make("polyline", {
      class: `seat${seat}`,
      points: values.map((value, step) => `${replay.ticks[step]},${(100 - (100 * value) / top).toFixed(1)}`).join(" "),
    }));
    const labels = [[top < 1000 ? top : `${top / 1000}k`, "0%"], [0, "100%"]].map(([text, y]) =>
      make("text", { x: -5, y, dy: text ? 9 : 0, "text-anchor": "end" }, text));
    const readings = lines.map((_, seat) => make("b", { class: `seat${seat}` }));
    element("curves").append(make("figure", {}, make("figcaption", {}, title, ...readings), timePlot(title, shapes, labels, seek, 4.5)));
    return { lines, readings };
  });
  const marks = document.querySelectorAll(".now");
  return (tick) => {
    const index = stepAt(tick);
    for (const { lines, readings } of curves) lines.forEach((values, seat) => setText(readings[seat], figure(values[index])));
    for (const mark of marks) for (const end of ["x1", "x2"]) mark.setAttribute(end, across(tick));
  };
}
