// What the parts of the page share. Names only ever enter it as text nodes or on a canvas.

const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);
const details = JSON.parse(byId("details").textContent);

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
const unitOf = (ns) => UNITS.find(([size]) => Math.abs(ns) >= size * 0.9995) ?? UNITS[3];

function time(ns) {
  if (ns === 0) return "0";
  const [size, unit] = unitOf(ns);
  const value = Math.abs(ns / size);
  return `${(ns / size).toFixed(size === 1 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
}

const count = (number) => number.toLocaleString("en-US");
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const color = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// The name of the style sheet's colour for a kind of cost.
function toneOf(kind) {
  if (kind === "unexplained") return "queued";
  if (kind === "operator" || kind === "slow_device") return "compute";
  if (kind === "exposed" || kind === "collective") return "exposed";
  if (kind === "range" || kind === "call") return "host";
  return ["idle_queued", "idle_copying", "task"].includes(kind) ? "queued" : "idle";
}

function placeOf({ capture, device }) {
  const words = report.captures.length > 1 ? [`capture ${capture}`] : [];
  if (device !== null) words.push(`device ${device}`);
  return words.join(", ");
}

const rankOf = (step) => (step.rank === null ? placeOf(step) : `rank ${step.rank}`);
const keyOf = (step) => [step.capture, step.device, step.index].join();
const outliers = new Map((report.steps?.outliers ?? []).map((step) => [keyOf(step), step]));

function stepName(step) {
  if (!report.steps) return report.captures[step.capture].name;
  const place = report.devices.length > 1 || report.captures.length > 1 ? rankOf(step) : "";
  return `Step ${step.index}${place && ` (${place})`}`;
}

const legendItem = (tone, words) => [make("i", { className: tone }), words];

// Round times between `from` and `to`, each with a label that tells it from its neighbours.
function ticks(from, to, most) {
  const rough = Math.max((to - from) / Math.max(most, 1), 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((n) => n * power).find((size) => size >= rough);
  const [size, unit] = unitOf(Math.max(Math.abs(from), Math.abs(to)));
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.min(Math.floor(to / step) - first + 1, 100) }, (_, i) => {
    const ns = (first + i) * step;
    return [ns, ns === 0 ? "0" : `${(ns / size).toFixed(decimals)} ${unit}`];
  });
}

// Clears a canvas, and gives a pen that works in CSS pixels.
function penFor(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  pen.textBaseline = "middle";
  return pen;
}

// Of points that have been drawn at an x and a y.
function nearest(points, x, y, reach) {
  let best = null;
  for (const point of points) {
    const distance = Math.hypot(point.x - x, point.y - y);
    if (distance < reach) [best, reach] = [point, distance];
  }
  return best;
}

// `describe` gives a heading and a line for what is under the pointer, or nothing.
function addTip(canvas, describe) {
  const tip = byId("tip");
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("pointermove", (event) => {
    const lines = event.buttons ? null : describe(event.offsetX, event.offsetY);
    tip.hidden = !lines;
    if (!lines) return;
    tip.replaceChildren(make("b", {}, lines[0]), make("br"), lines[1]);
    tip.style.left = "0";
    tip.style.left = `${clamp(event.clientX + 14, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
  });
}
