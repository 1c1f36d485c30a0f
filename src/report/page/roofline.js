// The roofline, and each operator's shapes.

const FAMILY_TONES = {
  matrix: "compute", convolution: "compute", attention: "exposed",
  normalization: "host", elementwise: "idle", copy: "queued",
};
const PEAK_ORIGINS = {
  flag: "as given", chip: "as the capture says", counters: "the most that the counters show in use",
  samples: "the highest in the HBM samples", best_operator: "the best that an operator reached",
};

const threeDigits = (value) => count(Number(value.toPrecision(3)));
const flopRate = (perSecond) => (perSecond < 1e12
  ? `${threeDigits(perSecond / 1e9)} GFLOP/s` : `${threeDigits(perSecond / 1e12)} TFLOP/s`);
const byteRate = (perSecond) => `${threeDigits(perSecond / 1e9)} GB/s`;
const perSecond = (shape, key) => (shape[key] * shape.count * 1e9) / shape.total_ns;
const ROOF_COLUMN = {
  title: "Of roof",
  value: (row) => row.peak_share ?? -1,
  show: (share) => (share < 0 ? "no formula" : percent(share)),
};

function shapesOf(operator) {
  const sizes = (tensors) => tensors.map(({ shape }) => `[${shape}]`).join(" ");
  const rate = (shape, key, show) => (shape[key] && shape.total_ns ? show(perSecond(shape, key)) : "");
  const row = (tag, texts) => make("tr", {},
    ...texts.map((text, i) => make(tag, { className: i < 2 ? "sizes" : "number" }, text)));
  const table = make("table", { className: "shapes" },
    row("th", ["Inputs", "Outputs", "Blocks", "Count", "Total", "Mean", "Arithmetic", "Memory", "Of roof"]),
    ...operator.shapes.map((shape) => row("td", [
      shape.label || "not recorded", sizes(shape.outputs.filter((tensor) => tensor.shape.length > 0)),
      shape.blocks || "", count(shape.count), time(shape.total_ns), time(shape.total_ns / shape.count),
      rate(shape, "flops", flopRate), rate(shape, "bytes", byteRate), ROOF_COLUMN.show(ROOF_COLUMN.value(shape))])));
  const leftOut = operator.shape_count - operator.shapes.length;
  if (leftOut > 0) table.append(row("td", [`and ${count(leftOut)} more`]));
  return table;
}

// A point is work of `flops` and `bytes` in all, which took `ns`.
function rooflinePoints() {
  const shapes = report.operators.flatMap((operator) => operator.shapes.map((shape) => ({
    name: `${operator.type || operator.name} ${shape.label}`, tone: FAMILY_TONES[shape.family], ns: shape.total_ns,
    flops: shape.flops * shape.count, bytes: shape.bytes * shape.count, share: shape.peak_share,
  })));
  const kinds = (report.steps?.kinds ?? []).map((kind) => ({
    name: report.steps.kinds.length > 1 ? `Steps of kind ${kind.name}` : "Whole steps", isStep: true, ns: kind.total_ns, flops: kind.flops, bytes: kind.bytes, share: kind.peak_share,
  }));
  const plotted = (point) => point.flops > 0 && point.bytes > 0 && point.ns > 0;
  const heaviest = shapes.filter(plotted).sort((a, b) => b.ns - a.ns);
  // Lighter ones would only stretch the axes.
  return [...heaviest.filter((point) => point.ns >= heaviest[0].ns / 1000).slice(0, 500), ...kinds.filter(plotted)]
    .map((point) => ({ ...point, intensity: point.flops / point.bytes, rate: (point.flops * 1e9) / point.ns }));
}

function drawRoofline(canvas, points) {
  const [HEIGHT, LEFT] = [280, 84];
  const { peak_flops_per_s: peak, bytes_per_s: bandwidth, cache_bytes_per_s: cache } = report.roofline;
  const roof = (intensity, rate = bandwidth) => Math.min(peak ?? Infinity, rate * intensity);
  const ridge = (rate) => (peak ? [peak / rate] : []);
  const powers = (values) => [Math.floor(Math.log10(Math.min(...values) / 1.3)), Math.ceil(Math.log10(Math.max(...values) * 1.3))];
  const across = powers([...points.map((point) => point.intensity), ...ridge(bandwidth)]);
  const up = powers([...points.map((point) => point.rate), roof(10 ** across[1])]);
  const pen = penFor(canvas, HEIGHT);
  const [right, bottom] = [canvas.clientWidth - 20, HEIGHT - 34];
  const place = (value, [from, to]) => (Math.log10(value) - from) / (to - from);
  const xOf = (intensity) => LEFT + place(intensity, across) * (right - LEFT);
  const yOf = (rate) => bottom - place(rate, up) * (bottom - 8);
  const write = (text, align, x, y) => {
    Object.assign(pen, { textAlign: align, fillStyle: color("muted") });
    pen.fillText(text, x, y);
  };

  for (let power = up[0]; power <= up[1]; ++power) {
    pen.fillStyle = color("line");
    pen.fillRect(LEFT, Math.round(yOf(10 ** power)), right - LEFT, 1);
    write(flopRate(10 ** power), "right", LEFT - 6, yOf(10 ** power));
  }
  for (let power = across[0]; power <= across[1]; ++power) {
    write(threeDigits(10 ** power), "center", xOf(10 ** power), bottom + 11);
  }
  write("FLOPs for each byte", "center", (LEFT + right) / 2, HEIGHT - 7);
  Object.assign(pen, { strokeStyle: color("text"), lineWidth: 1.5 });
  for (const rate of cache ? [bandwidth, cache] : [bandwidth]) {
    pen.setLineDash(rate === cache ? [4, 4] : []);
    pen.beginPath();
    const first = Math.max(10 ** across[0], 10 ** up[0] / rate);
    for (const intensity of [first, ...ridge(rate), 10 ** across[1]]) pen.lineTo(xOf(intensity), yOf(roof(intensity, rate)));
    pen.stroke();
  }

  for (const point of points) {
    const radius = point.isStep ? 5 : 2.5 + 8 * Math.sqrt(point.ns / points[0].ns);
    Object.assign(point, { x: xOf(point.intensity), y: yOf(point.rate) });
    Object.assign(pen, { fillStyle: color(point.tone ?? "slow"), globalAlpha: point.isStep ? 1 : 0.65 });
    pen.beginPath();
    if (point.isStep) pen.rect(point.x - radius, point.y - radius, 2 * radius, 2 * radius);
    else pen.arc(point.x, point.y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

// Returns a function that draws the plot again.
function showRoofline() {
  const points = rooflinePoints();
  byId("roofline-section").hidden = points.length === 0;
  if (points.length === 0) return () => {};
  const { roofline } = report;
  const peak = roofline.peak_flops_per_s
    ? `The peak is ${flopRate(roofline.peak_flops_per_s)}, ${PEAK_ORIGINS[roofline.peak_from]}. ` : "";
  const kinds = points.filter((point) => point.isStep).slice(0, 4)
    .map(({ name, share }) => ` ${name} reach ${percent(share)} of the roof.`).join("");
  const cache = roofline.cache_bytes_per_s ? ` The dashed roof is the cache's, at ${byteRate(roofline.cache_bytes_per_s)}.` : "";
  byId("peaks").textContent = `${peak}Bandwidth is ${byteRate(roofline.bytes_per_s)}, ${PEAK_ORIGINS[roofline.bandwidth_from]}.${cache}${kinds}`;
  const canvas = byId("roofline");
  addTip(canvas, (x, y) => {
    const point = nearest(points, x, y, 12);
    return point && [point.name, `${time(point.ns)} at ${flopRate(point.rate)}, ${percent(point.share)} of the roof`];
  });
  return () => drawRoofline(canvas, points);
}
