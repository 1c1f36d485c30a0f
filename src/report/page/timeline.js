// The slices of one step, on a canvas that zooms and pans.

// Which track a slice goes on, and where that comes among the others. Ranks are side by side.
function trackOf(lane, kind, rank) {
  const name = rank && rankOf(rank).replace(/^./, (first) => first.toUpperCase());
  if (kind === "range") return [`${name ?? "Thread"} ${name ? "thread " : ""}${lane.id}`, [-1, lane.id, 0]];
  if (kind === "call") return [`${name ? `${name} calls` : "Calls"} of ${lane.id}`, [-1, lane.id, 1]];
  const device = name ?? `Device ${lane.device}`;
  if (kind === "collective") return [`${device} collectives`, [lane.device, 1, 0]];
  if (kind === "operator" || kind === "task") {
    return [`${device} stream ${lane.id}`, [lane.device, 0, lane.id]];
  }
  return [`${device} not computing`, [lane.device, 2, 0]];
}

// Ranks in one process share its threads, which are shown once.
function lanesOf(step) {
  if (step.peers.length === 0) return step.lanes.map((lane) => ({ lane }));
  const shown = new Set();
  return [step, ...step.peers].sort((a, b) => a.rank - b.rank).flatMap((rank) => {
    const again = shown.has(rank.capture);
    shown.add(rank.capture);
    return rank.lanes.filter((lane) => !again || lane.device !== null).map((lane) => ({ lane, rank }));
  });
}

// Rows of slices that do not overlap, each in order of time. Inner slices go below outer ones.
function rowsOf(step) {
  const MAX_DEPTH = 16;
  const MAX_ROWS = 400; // A taller canvas is more than some browsers draw.
  const tracks = new Map();
  for (const { lane, rank } of lanesOf(step)) {
    const byKind = {};
    for (let i = 0; i < lane.spans.length; i += 3) {
      const [cost, start] = [details.costs[lane.spans[i]], lane.spans[i + 1]];
      if (!byKind[cost.kind]) {
        const [label, order] = trackOf(lane, cost.kind, rank);
        if (!tracks.has(label)) tracks.set(label, { label, order: [rank?.rank ?? 0, ...order], slices: [] });
        byKind[cost.kind] = tracks.get(label).slices;
      }
      byKind[cost.kind].push({ cost, start, end: start + lane.spans[i + 2] });
    }
  }
  const inOrder = (a, b) => a.order.map((n, i) => n - b.order[i]).find((d) => d !== 0) ?? 0;
  const rows = [];
  let hidden = 0;
  for (const { label, slices } of [...tracks.values()].sort(inOrder)) {
    const own = [];
    for (const slice of slices.sort((a, b) => a.start - b.start || b.end - a.end)) {
      const row = own.find((candidate) => candidate.slices.at(-1).end <= slice.start);
      if (row) row.slices.push(slice);
      else if (own.length === MAX_DEPTH || rows.length + own.length === MAX_ROWS) ++hidden;
      else own.push({ label: own.length ? "" : label, slices: [slice] });
    }
    rows.push(...own);
  }
  return { rows, hidden };
}

// The index of the first slice that ends at or after `ns`.
function firstFrom(slices, ns) {
  let [low, high] = [0, slices.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (slices[middle].end < ns) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Each kind keeps to its own family of hues, and each name to its own hue.
function hueOf(cost) {
  const [base, spread] = {
    compute: [195, 45], exposed: [255, 30], host: [140, 45], idle: [20, 22], queued: [215, 1],
  }[toneOf(cost.kind)];
  let hash = 7;
  for (let i = 0; i < cost.name.length; ++i) hash = (hash * 31 + cost.name.charCodeAt(i)) % 9973;
  const saturation = { queued: 12, idle: 90, host: 42, exposed: 48 }[toneOf(cost.kind)] ?? 72;
  return `${base + ((hash * 17) % spread)} ${saturation}%`;
}

class Timeline {
  static LEFT = 150;
  static TOP = 22;
  static ROW = 21;

  constructor(canvas) {
    this.canvas = canvas;
    this.query = "";
    addTip(canvas, (x, y) => {
      const slice = this.sliceAt(x, y);
      return slice && [slice.cost.phrase, `${time(slice.end - slice.start)}, at ${time(slice.start)}`];
    });
    canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.heldNs = this.timeAt(event.offsetX);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.setView(this.from + this.heldNs - this.timeAt(event.offsetX), this.length);
    });
    canvas.addEventListener("dblclick", (event) => {
      const slice = this.sliceAt(event.offsetX, event.offsetY);
      if (!slice) return this.fit();
      const ns = slice.end - slice.start;
      this.setView(slice.start - ns / 10, ns * 1.2);
    });
    canvas.addEventListener("keydown", (event) => {
      const factor = { w: 0.5, s: 2 }[event.key];
      const move = { a: -0.2, d: 0.2, ArrowLeft: -0.2, ArrowRight: 0.2 }[event.key];
      if (factor) this.zoom(factor);
      if (move) this.setView(this.from + move * this.length, this.length);
    });
  }

  show(step) {
    const { rows, hidden } = rowsOf(step);
    Object.assign(this, { rows, total: Math.max(step.duration_ns, 1) });
    const missing = step.left_out + hidden;
    byId("left-out").textContent = missing ? `${count(missing)} short or deep slices are left out` : "";
    this.fit();
  }

  get scale() {
    return Math.max(this.canvas.clientWidth - Timeline.LEFT, 1) / this.length;
  }

  timeAt(x) {
    return this.from + (x - Timeline.LEFT) / this.scale;
  }

  sliceAt(x, y) {
    const row = this.rows[Math.floor((y - Timeline.TOP) / Timeline.ROW)];
    if (!row || x < Timeline.LEFT) return null;
    const within = (slack) => {
      const slice = row.slices[firstFrom(row.slices, this.timeAt(x - slack))];
      return slice?.start <= this.timeAt(x + slack) ? slice : null;
    };
    return within(0) ?? within(2);
  }

  // A plain wheel is left to scroll the page.
  onWheel(event) {
    if (event.ctrlKey || event.metaKey) {
      this.zoom(Math.exp(clamp(event.deltaY / 100, -0.5, 0.5)), this.timeAt(event.offsetX));
    } else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.setView(this.from + event.deltaX / this.scale, this.length);
    } else {
      return;
    }
    event.preventDefault();
  }

  fit() {
    this.setView(0, this.total);
  }

  zoom(factor, fixedNs = this.from + this.length / 2) {
    const length = clamp(this.length * factor, 100, this.total);
    this.setView(fixedNs - ((fixedNs - this.from) * length) / this.length, length);
  }

  setView(from, length) {
    this.length = Math.min(Math.max(length, 100), this.total);
    this.from = clamp(from, 0, this.total - this.length);
    byId("view").textContent = `Showing ${time(this.length)} from ${time(this.from)}`;
    this.draw();
  }

  // Dims the slices whose names lack this text.
  highlight(query) {
    this.query = query;
    this.draw();
  }

  draw() {
    const { LEFT, TOP, ROW } = Timeline;
    const height = TOP + this.rows.length * ROW;
    const pen = penFor(this.canvas, height);
    const width = this.canvas.clientWidth;
    const [line, muted] = [color("line"), color("muted")];
    const look = { text: color("text"), light: color("slice-light"), width, scale: this.scale };
    for (const [ns, label] of ticks(this.from, this.from + this.length, (width - LEFT) / 100)) {
      const x = Math.round(LEFT + (ns - this.from) * look.scale);
      pen.fillStyle = line;
      pen.fillRect(x, 2, 1, height);
      pen.fillStyle = muted;
      if (x + pen.measureText(label).width + 4 < width) pen.fillText(label, x + 4, 9);
    }
    this.rows.forEach((row, index) => {
      const y = TOP + index * ROW;
      pen.globalAlpha = 1;
      pen.fillStyle = line;
      if (row.label) pen.fillRect(0, y - 1, width, 1);
      pen.fillStyle = muted;
      pen.fillText(row.label, 0, y + ROW / 2, LEFT - 8);
      this.drawSlices(pen, row.slices, y, look);
    });
  }

  // At most one slice starts in each pixel, so the cost follows the width and not the count.
  drawSlices(pen, slices, y, { text, light, width, scale }) {
    const { LEFT, ROW } = Timeline;
    const xOf = (ns) => clamp(LEFT + (ns - this.from) * scale, LEFT, width);
    let i = firstFrom(slices, this.from);
    while (i < slices.length && slices[i].start <= this.from + this.length) {
      const { cost, start, end } = slices[i];
      const [left, size] = [xOf(start), xOf(end) - xOf(start)];
      pen.globalAlpha = cost.name.toLowerCase().includes(this.query) ? 1 : 0.2;
      pen.fillStyle = `hsl(${(cost.hue ??= hueOf(cost))} ${light})`;
      pen.fillRect(left, y + 1, size > 4 ? size - 1 : Math.max(size, 1), ROW - 3);
      if (size > 34) {
        const name = ["idle", "queued"].includes(toneOf(cost.kind)) && cost.kind !== "task"
          ? cost.phrase : cost.name;
        let label = name.slice(0, size / 5);
        while (label && pen.measureText(label).width > size - 8) label = label.slice(0, -1);
        pen.fillStyle = text;
        pen.fillText(label === name ? name : `${label.slice(0, -2)}…`, left + 4, y + ROW / 2);
      }
      i = Math.max(i + 1, firstFrom(slices, this.from + (left + 1 - LEFT) / scale));
    }
  }
}
