// The economy and army curves, with a mark at the present step.
function incomeOf(seat) {
  const minute = 60 * replay.ticks_per_second;
  let from = 0;
  return replay.ticks.map((tick, index) => {
    while (replay.ticks[from + 1] <= tick - minute) from++;
    return Math.round(((seat.earned[index] - seat.earned[from]) * minute) / Math.max(tick - replay.ticks[from], minute));
  });
}

const curves = {
  army: replay.seats.map((seat) => seat.army),
  income: replay.seats.map(incomeOf),
  cash: replay.seats.map((seat) => seat.cash),
};

function drawCurve(canvas, lines, index) {
  const width = canvas.clientWidth, height = canvas.clientHeight, pen = canvas.getContext("2d");
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const top = lines.flat().reduce((a, b) => Math.max(a, b), 1);
  const xOf = (step) => (step / Math.max(replay.ticks.length - 1, 1)) * (width - 1);
  pen.fillStyle = "#1b2027";
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = "#98a2b3";
  pen.fillRect(xOf(index), 0, 1, height);
  pen.font = "12px system-ui, sans-serif";
  pen.textAlign = "right";
  pen.fillText(`peak ${top.toLocaleString("en")}`, width - 6, 14);
  pen.textAlign = "left";
  lines.forEach((values, seat) => {
    pen.strokeStyle = pen.fillStyle = rgb(replay.seats[seat].colour);
    pen.lineWidth = 1.5;
    pen.beginPath();
    values.forEach((value, step) => pen.lineTo(xOf(step), height - 2 - (value / top) * (height - 22)));
    pen.stroke();
    pen.fillText(values[index].toLocaleString("en"), 6 + 60 * seat, 14);
  });
}
