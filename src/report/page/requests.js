// One of the requests that waited longest: its life step by step, and where its time went.

// By whether a step served the request (1) and had another's prefill (2).
const STEP_ROLES = [["queued", "not in the step"], ["compute", "in the step"],
  ["idle", "behind another's prefill"], ["exposed", "beside another's prefill"]];
const WAIT_TONES = {
  own_prefill: "compute", own_decode: "compute", other_prefill: "exposed", stall: "slow",
};
const timeOrBlank = (ns) => (ns === null ? "" : time(ns));

class RequestLife {
  constructor(canvas) {
    this.canvas = canvas;
    addTip(canvas, (x) => {
      const ns = (x / canvas.clientWidth) * this.life_ns;
      const step = this.steps.find(({ start, duration }) => ns >= start && ns <= start + duration);
      return step && [`Step ${step.index}`, `${time(step.duration)}, ${STEP_ROLES[step.role][1]}`];
    });
  }

  show(request, { life_ns, steps }) {
    this.request = request;
    this.life_ns = Math.max(life_ns, 1);
    this.steps = Array.from({ length: steps.length / 4 }, (_, i) => {
      const [index, start, duration, role] = steps.slice(4 * i, 4 * i + 4);
      return { index, start, duration, role };
    });
    this.draw();
  }

  draw() {
    const pen = penFor(this.canvas, 58);
    const width = this.canvas.clientWidth;
    const xOf = (ns) => clamp((ns / this.life_ns) * width, 0, width);
    const colors = STEP_ROLES.map(([tone]) => color(tone));
    for (const { start, duration, role } of this.steps) {
      const size = xOf(start + duration) - xOf(start);
      pen.fillStyle = colors[role];
      pen.fillRect(xOf(start), 16, size > 3 ? size - 1 : size, 22);
    }
    pen.fillStyle = color("muted");
    for (const [ns, label] of ticks(0, this.life_ns, width / 100)) {
      pen.fillRect(xOf(ns), 40, 1, 10);
      if (xOf(ns) < width - 50) pen.fillText(label, xOf(ns) + 4, 48);
    }
    if (this.request.first_token_ns === null) return;
    const x = xOf(this.request.first_token_ns);
    const flipped = x > width - 80;
    Object.assign(pen, { fillStyle: color("text"), textAlign: flipped ? "right" : "left" });
    pen.fillRect(Math.min(x, width - 1), 2, 1, 38);
    pen.fillText("first token", x + (flipped ? -4 : 4), 7);
  }
}

// Returns a function that draws its canvas again.
function showRequests() {
  const slowest = report.requests?.slowest ?? [];
  byId("request-section").hidden = slowest.length === 0;
  if (slowest.length === 0) return () => {};
  const life = new RequestLife(byId("life"));
  function choose(i) {
    const request = slowest[i];
    const facts = [["queued", request.queue_ns], ["first token after", request.first_token_ns],
      ["longest gap", request.longest_gap_ns], ["in all", request.total_ns]];
    byId("request-facts").textContent = [request.attributes, `${count(request.tokens)} tokens`,
      ...facts.filter(([, ns]) => ns !== null).map(([name, ns]) => `${name} ${time(ns)}`)].filter(Boolean).join(" · ");
    life.show(request, details.requests[i]);
    showBars(byId("waits"), request.waits.slice(0, 6).map((wait) => (
      { phrase: wait.phrase, tone: WAIT_TONES[wait.kind] ?? "queued", ns: wait.total_ns })),
    "", "No step was declared to serve it.");
    showBars(byId("work"), request.operators.slice(0, 6).map((op) => (
      { phrase: op.name, kind: "operator", ns: op.own_ns })), "", "No operator ran for it.");
  }
  byId("life-legend").append(...STEP_ROLES.flatMap(([tone, words]) => legendItem(tone, words)));
  byId("request").append(...slowest.map((request) => make("option", {}, request.id)));
  byId("request").onchange = () => choose(byId("request").selectedIndex);
  choose(0);
  return () => life.draw();
}

function showRequestTable() {
  addTable({
    id: "requests", title: "Requests", rows: report.requests?.all ?? [], sortBy: "First token",
    columns: [column("Id", "id"), column("Attributes", "attributes"), column("At", "start_ns", time),
      column("Queue", "queue_ns", timeOrBlank), column("First token", "first_token_ns", timeOrBlank),
      column("Longest gap", "longest_gap_ns", timeOrBlank), column("Total", "total_ns", timeOrBlank),
      column("Tokens", "tokens", count)],
  });
}
