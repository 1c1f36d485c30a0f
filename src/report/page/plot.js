// Each step's duration, against its start or against its expected time.

const KIND_TONES = ["compute", "host", "exposed", "idle", "queued"];

function kindTone(name) {
  const place = report.steps.kinds.findIndex((kind) => kind.name === name);
  return KIND_TONES.at(Math.min(place, KIND_TONES.length - 1));
}

// An axis places a time between 0 and 1.
function linearAxis(from, to) {
  return { place: (ns) => (ns - from) / (to - from), marks: (most) => ticks(from, to, most) };
}

function logAxis(from, to) {
  const place = (ns) => Math.log(Math.max(ns, from) / from) / Math.log(to / from);
  const marks = (most) => {
    const decades = Math.log10(to / from);
    if (decades < 0.7) return ticks(from, to, most);
    const steps = 3 * decades <= most ? [1, 2, 5] : 2 * decades <= most ? [1, 3] : [1];
    return Array.from({ length: 15 }, (_, power) => steps.map((n) => n * 10 ** power)).flat()
      .filter((ns) => ns >= from && ns <= to)
      .map((ns) => [ns, `${ns / unitOf(ns)[0]} ${unitOf(ns)[1]}`]);
  };
  return { place, marks };
}

class StepPlot {
  static HEIGHT = 220;
  static LEFT = 52;

  // `across` is "start_ns" or "expected_ns".
  constructor(canvas, across, choose) {
    Object.assign(this, { canvas, across });
    const timelines = new Map(details.timelines.map((step) => [keyOf(step), step]));
    const steps = new Map(details.plot.map((step) => [keyOf(step), outliers.get(keyOf(step)) ?? step]));
    this.points = [...steps].map(([key, step]) => ({ step, timeline: timelines.get(key), slow: outliers.has(key) }))
      .sort((a, b) => a.step.start_ns - b.step.start_ns);
    this.openable = this.points.filter((point) => point.timeline);

    addTip(canvas, (x, y) => {
      const point = nearest(this.openable, x, y, 8) ?? nearest(this.points, x, y, 12);
      canvas.style.cursor = point?.timeline ? "pointer" : "";
      if (!point) return null;
      const { step } = point;
      const remark = point.timeline ? "" : "; its timeline is not in this page";
      return [`${stepName(step)}, ${step.step_kind}`,
        `${time(step.duration_ns)}, expected ${time(step.expected_ns)}${remark}`];
    });
    canvas.addEventListener("click", (event) => {
      const point = nearest(this.openable, event.offsetX, event.offsetY, 12);
      if (point) choose(point.timeline);
    });
    canvas.addEventListener("keydown", (event) => {
      const at = this.openable.indexOf(this.chosen);
      const next = this.openable[at + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
      if (next) choose(next.timeline);
    });
  }

  choose(step) {
    this.chosen = this.points.find((point) => keyOf(point.step) === keyOf(step));
    this.draw();
  }

  axisOf(key) {
    const values = this.points.map((point) => point.step[key]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    // One step alone has no span of starts, so its own length stands in.
    if (key === "start_ns") return linearAxis(least, most > least ? most : least + 1 + this.points[0].step.duration_ns);
    // Steps without work would otherwise take up most of the axis.
    const from = Math.max(least, report.steps.p50_ns / 30, 1) / 1.2;
    return logAxis(from, Math.max(most, from) * 1.3);
  }

  draw() {
    const { HEIGHT, LEFT } = StepPlot;
    const pen = penFor(this.canvas, HEIGHT);
    const [right, bottom] = [this.canvas.clientWidth - 16, HEIGHT - 34];
    const [across, up] = [this.axisOf(this.across), this.axisOf("duration_ns")];
    const xOf = (ns) => LEFT + 8 + across.place(ns) * (right - LEFT - 16);
    const yOf = (ns) => bottom * (1 - up.place(ns));
    const write = (text, align, x, y) => {
      Object.assign(pen, { textAlign: align, fillStyle: color("muted") });
      pen.fillText(text, x, Math.max(y, 6));
    };

    for (const [ns, label] of up.marks(7)) {
      pen.fillStyle = color("line");
      pen.fillRect(LEFT, Math.round(yOf(ns)), right - LEFT, 1);
      write(label, "right", LEFT - 6, yOf(ns));
    }
    for (const [ns, label] of across.marks((right - LEFT) / 56)) write(label, "center", xOf(ns), bottom + 11);
    const overRun = this.across === "start_ns";
    write(overRun ? "start" : "expected time for its work", "center", (LEFT + right) / 2, HEIGHT - 7);
    if (!overRun) {
      pen.strokeStyle = color("queued");
      pen.beginPath();
      const expected = this.points.map((point) => point.step.expected_ns);
      for (const ns of [Math.min(...expected), Math.max(...expected)]) pen.lineTo(xOf(ns), yOf(ns));
      pen.stroke();
    }

    const dot = this.points.length > 1000 ? 1.3 : 2;
    const circle = ({ x, y }, radius) => {
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
    };
    const colors = Object.fromEntries([...KIND_TONES, "slow"].map((tone) => [tone, color(tone)]));
    for (const point of this.points) {
      const { step } = point;
      Object.assign(point, { x: xOf(step[this.across]), y: yOf(step.duration_ns) });
      pen.fillStyle = pen.strokeStyle = colors[point.slow ? "slow" : kindTone(step.step_kind)];
      pen.globalAlpha = point.timeline || point.slow ? 1 : 0.5;
      circle(point, point.slow ? 2.5 : dot);
      pen.fill();
      if (!point.timeline) continue;
      circle(point, 4);
      pen.stroke();
    }
    if (!this.chosen) return;
    Object.assign(pen, { globalAlpha: 1, lineWidth: 2, strokeStyle: color("text") });
    circle(this.chosen, 7);
    pen.stroke();
  }
}
