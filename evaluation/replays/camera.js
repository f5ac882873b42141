// Which part of the map is in view, and the mouse, wheel and fingers that change it.
const columns = replay.map.terrain[0].length, rows = replay.map.terrain.length;
const MOST_ZOOM = 12, viewport = element("map");
viewport.style.aspectRatio = `${columns} / ${rows}`;

const camera = {
  zoom: 1,
  x: columns / 2,
  y: rows / 2,
  // Where the mouse is, in the viewport's pixels, or null.
  pointer: null,

  // The width of a cell, in pixels.
  get scale() {
    return this.zoom * (Math.min(viewport.clientWidth / columns, viewport.clientHeight / rows) || 1);
  },

  get middle() {
    return [viewport.clientWidth / 2, viewport.clientHeight / 2];
  },

  cellAt([left, top]) {
    return [this.x + (left - this.middle[0]) / this.scale, this.y + (top - this.middle[1]) / this.scale];
  },

  look(x, y, zoom = this.zoom) {
    this.zoom = clamp(zoom, 1, MOST_ZOOM);
    // Zoomed in, any cell can be brought to the middle, where the keyboard points.
    const slack = Math.min(this.zoom - 1, 1) / 2;
    this.x = clamp(x, columns * (0.5 - slack), columns * (0.5 + slack));
    this.y = clamp(y, rows * (0.5 - slack), rows * (0.5 + slack));
    viewport.classList.toggle("zoomed", this.zoom > 1);
  },

  pan(left, top) {
    this.look(this.x + left / this.scale, this.y + top / this.scale);
  },

  // Zooms so that the cell under `pixel` stays where it is.
  zoomBy(factor, pixel = this.middle) {
    const [x, y] = this.cellAt(pixel), zoom = clamp(this.zoom * factor, 1, MOST_ZOOM), shrink = this.zoom / zoom;
    this.look(x + (this.x - x) * shrink, y + (this.y - y) * shrink, zoom);
  },
};

function followPointers(changed) {
  const held = new Map();
  const pixelOf = (event) => {
    const box = viewport.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  viewport.onpointerdown = (event) => {
    viewport.setPointerCapture(event.pointerId);
    held.set(event.pointerId, (camera.pointer = pixelOf(event)));
    changed();
  };
  viewport.onpointermove = (event) => {
    const now = (camera.pointer = pixelOf(event)), before = held.get(event.pointerId);
    if (before) {
      const other = [...held].find(([id]) => id !== event.pointerId)?.[1];
      const apart = ([left, top]) => Math.max(Math.hypot(left - other[0], top - other[1]), 1);
      if (other) camera.zoomBy(apart(now) / apart(before), other);
      else camera.pan(before[0] - now[0], before[1] - now[1]);
      held.set(event.pointerId, now);
    }
    changed();
  };
  viewport.onpointerup = viewport.onpointercancel = (event) => held.delete(event.pointerId);
  viewport.onpointerleave = (event) => {
    if (event.pointerType !== "touch") camera.pointer = null; // a finger leaves as soon as it has tapped
    changed();
  };
  viewport.addEventListener("wheel", (event) => {
    if (camera.zoom === 1 && event.deltaY >= 0) return; // the page scrolls
    event.preventDefault();
    camera.zoomBy(2 ** (-clamp(event.deltaMode ? 40 * event.deltaY : event.deltaY, -150, 150) / 300), pixelOf(event));
    changed();
  }, { passive: false });
}
