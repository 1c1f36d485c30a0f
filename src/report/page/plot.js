// Each step's duration against its start.

class StepPlot {
  static HEIGHT = 180;
  static LEFT = 56;
  static RIGHT = 84;

  constructor(canvas, choose) {
    this.canvas = canvas;
    const keyOf = (step) => [step.capture, step.device, step.index, step.start_ns].join();
    const timelines = new Map(details.timelines.map((step) => [keyOf(step), step]));
    this.points = details.plot
      .map((step) => ({ step, timeline: timelines.get(keyOf(step)) }))
      .sort((a, b) => a.step.start_ns - b.step.start_ns);
    this.openable = this.points.filter((point) => point.timeline);

    addTip(canvas, (x, y) => {
      const point = this.near(this.openable, x, y, 8) ?? this.near(this.points, x, y, 12);
      canvas.style.cursor = point?.timeline ? "pointer" : "";
      if (!point) return null;
      const remark = point.timeline ? "" : "; its timeline is not in this page";
      return [stepName(point.step), time(point.step.duration_ns) + remark];
    });
    canvas.addEventListener("click", (event) => {
      const point = this.near(this.openable, event.offsetX, event.offsetY, 12);
      if (point) choose(point.timeline);
    });
    canvas.addEventListener("keydown", (event) => {
      const at = this.openable.findIndex((point) => point.timeline === this.chosen);
      const next = this.openable[at + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
      if (next) choose(next.timeline);
    });
  }

  near(points, x, y, reach) {
    let best = null;
    for (const point of points) {
      const distance = Math.hypot(point.x - x, point.y - y);
      if (distance < reach) [best, reach] = [point, distance];
    }
    return best;
  }

  draw(chosen) {
    this.chosen = chosen;
    const { HEIGHT, LEFT, RIGHT } = StepPlot;
    const pen = penFor(this.canvas, HEIGHT);
    const right = this.canvas.clientWidth - RIGHT;
    const bottom = HEIGHT - 20;
    const first = this.points[0].step.start_ns;
    const last = Math.max(this.points.at(-1).step.start_ns, first + 1);
    const { p50_ns: p50, p99_ns: p99, max_ns: max } = report.steps;
    const highest = Math.max(max * 1.15, 1);
    const xOf = (ns) => LEFT + 8 + ((ns - first) / (last - first)) * (right - LEFT - 16);
    const yOf = (ns) => bottom * (1 - ns / highest);
    const write = (text, align, x, y, fill = "muted") => {
      Object.assign(pen, { textAlign: align, fillStyle: color(fill) });
      pen.fillText(text, x, Math.max(y, 6));
    };

    for (const [ns, label] of ticks(0, highest, 5)) {
      pen.fillStyle = color("line");
      pen.fillRect(LEFT, Math.round(yOf(ns)), right - LEFT, 1);
      write(label, "right", LEFT - 6, yOf(ns));
    }
    for (const [ns, label] of ticks(first, last, (right - LEFT) / 80)) {
      write(label, "center", xOf(ns), bottom + 13);
    }
    for (const [name, ns, fill] of [["p50", p50, "compute"], ["p99", p99, "slow"]]) {
      const y = name === "p99" ? Math.min(yOf(ns), yOf(p50) - 12) : yOf(ns);
      write(`${name} ${time(ns)}`, "left", right + 6, y, fill);
      for (let x = LEFT; x < right; x += 7) pen.fillRect(x, Math.round(yOf(ns)), 3, 1);
    }

    const [usual, slow] = [color("compute"), color("slow")];
    const dot = this.points.length > 1000 ? 1.3 : 2;
    const circle = ({ x, y }, radius) => {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    };
    for (const point of this.points) {
      const { start_ns: start, duration_ns: ns } = point.step;
      Object.assign(point, { x: xOf(start), y: yOf(ns) });
      pen.fillStyle = pen.strokeStyle = ns >= p99 && ns > p50 * 1.05 ? slow : usual;
      pen.globalAlpha = point.timeline ? 1 : 0.5;
      circle(point, dot);
      pen.fill();
      if (!point.timeline) continue;
      circle(point, 4);
      pen.stroke();
    }
    Object.assign(pen, { globalAlpha: 1, lineWidth: 2, strokeStyle: color("text") });
    circle(this.openable.find((point) => point.timeline === chosen), 7);
    pen.stroke();
  }
}
