// Fills the page. A section without data is left out.

function showHeading() {
  const [first] = report.captures;
  const others = report.captures.length - 1;
  const name = first.program.split("/").pop() || first.name;
  byId("title").textContent = name + (others ? ` and ${others} more` : "");
  document.title = `${report.simulated ? "SIMULATED: " : ""}${name} – aclprof report`;
  const facts = (capture) => [
    capture.host,
    capture.pid && `pid ${capture.pid}`,
    capture.rank !== null && `rank ${capture.rank}`,
    capture.chips.length && `${capture.chips.length} × ${capture.chips[0].name || "device"}`,
    `${new Date(capture.start_unix_us / 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    time(capture.duration_ns),
  ].filter(Boolean).join(" · ");
  byId("subtitle").textContent = facts(first);
  byId("simulated").hidden = !report.simulated;
  report.captures.forEach((capture, i) => {
    const number = others ? `Capture ${i}: ` : "";
    byId("footer").append(make("p", {}, `${number}${capture.name} · ${facts(capture)}`));
    for (const note of capture.notes) {
      const crowded = byId("notes").children.length === 4;
      byId(crowded ? "footer" : "notes").append(make(crowded ? "p" : "li", {}, number + note));
    }
  });
  if (report.losses.length !== 0) return;
  const known = report.captures.every((capture) => capture.form === "raw");
  const losses = known ? "none" : "unknown, because only raw data shows them";
  byId("footer").append(make("p", {}, `Losses: ${losses}`));
}

function showAnswer() {
  for (const sentence of report.summary) byId("summary").append(make("li", {}, sentence));
  const { steps } = report;
  if (!steps) return;
  const figures = [["steps", count(steps.count)], ["p50", time(steps.p50_ns)],
    ["p99", time(steps.p99_ns)], ["max", time(steps.max_ns)]];
  for (const [name, value] of figures) {
    byId("figures").append(make("div", {}, make("dt", {}, name), make("dd", {}, value)));
  }
}

function showAdvice() {
  byId("advice-section").hidden = report.advice.length === 0;
  for (const item of report.advice) {
    const bar = make("i", { className: "idle" });
    bar.style.width = percent(item.share);
    const place = report.devices.length > 1 ? `On ${placeOf(item)}: ` : "";
    byId("advice").append(make("details", { open: item === report.advice[0] },
      make("summary", { className: "bars" }, make("b", {}, item.title), bar,
        make("span", { className: "number" }, `${time(item.gain_ns)}${item.steps ? " a step" : ""} (${percent(item.share)})`)),
      make("p", {}, place + item.evidence), make("p", {}, make("b", {}, "Try: "), item.remedy)));
  }
}

const withCost = ({ cost, ns }) => ({ ...details.costs[cost], ns });

function showBars(container, amounts, prefix, otherwise) {
  container.replaceChildren(...amounts.flatMap(({ phrase, kind, tone, ns }) => {
    const bar = make("i", { className: tone ?? toneOf(kind) });
    bar.style.width = percent(ns / amounts[0].ns);
    return [make("span", { className: "name", title: phrase }, phrase), bar,
      make("span", { className: "number" }, prefix + time(ns))];
  }));
  if (amounts.length === 0) container.append(make("p", { className: "muted" }, otherwise));
}

// Three cells of a grid: a label, a bar that is full at `full_ns`, and the total.
function splitCells(label, split, full_ns) {
  const parts = [["compute", split.computing_ns], ["exposed", split.exposed_ns],
    ["idle", split.idle_ns]].map(([tone, ns]) => {
    const share = percent(ns / (split.total_ns || 1));
    const part = make("span", { className: tone, title: `${tone}: ${time(ns)}, ${share}` },
      ns > full_ns / 7 ? share : "");
    part.style.width = percent(ns / full_ns);
    return part;
  });
  return [make("span", { className: "device" }, label), make("div", { className: "split" }, ...parts),
    make("span", { className: "device number" }, time(split.total_ns))];
}

function heaviestTypes() {
  const totals = new Map();
  for (const { type, name, total_ns } of report.operators) {
    totals.set(type || name, (totals.get(type || name) ?? 0) + total_ns);
  }
  return [...totals].sort((a, b) => b[1] - a[1]).slice(0, 5 + Math.min(report.devices.length, 4))
    .map(([phrase, ns]) => ({ phrase, kind: "operator", ns }));
}

function showTime() {
  byId("time").hidden = report.devices.length === 0;
  for (const device of report.devices) {
    byId("devices").append(...splitCells(placeOf(device), device, device.total_ns));
  }
  showBars(byId("idle"), details.idle.map(withCost), "", "No device was ever idle.");
  showBars(byId("types"), heaviestTypes(), "", "No operator ran.");
}

const column = (title, key, show) => ({ title, value: (row) => row[key], show });
const WAIT_COLUMNS = [column("Wait", "wait_ns", time), column("Transit", "transit_ns", time)];

function addDurations(id, title, { before = [], after = [], ...options } = {}) {
  const total = sum(report[id], "total_ns") || 1;
  const share = { title: "Share", value: (row) => row.total_ns / total, show: percent };
  const columns = [column("Name", "name"), ...before, column("Count", "count", count),
    column("Total", "total_ns", time), ...(id === "ranges" ? [] : [share]),
    column("p50", "p50_ns", time), column("p99", "p99_ns", time), column("Max", "max_ns", time),
    ...after];
  addTable({ id, title, rows: report[id], columns, sortBy: "Total", ...options });
}

function showDurations(timeline) {
  const bound = {
    title: "Bound by",
    value: (row) => (row.bound ? `${row.bound.pipe} ${Math.round(100 * row.bound.ratio)}%` : ""),
  };
  const hasShapes = report.operators.some((row) => row.shapes.some((shape) => shape.label));
  addDurations("operators", "Operators", {
    before: [column("Type", "type")],
    after: [...(report.operators.some((row) => row.bound) ? [bound] : []),
      ...(report.roofline.bytes_per_s && hasShapes ? [ROOF_COLUMN] : [])],
    inside: hasShapes ? shapesOf : null,
    onSearch: (query) => timeline?.highlight(query),
  });
  const hasPlanes = report.collectives.some((row) => row.wait_ns + row.transit_ns > 0);
  addDurations("collectives", "Collectives", { after: hasPlanes ? WAIT_COLUMNS : [] });
  report.groups.filter((group) => group.ranks.length > 1).forEach((group, i) => addTable({
    id: `group-${i}`, title: `Ranks of group ${group.name}`, rows: group.ranks, sortBy: "Total",
    columns: [
      { title: "Name", value: ({ rank }) => `Rank ${rank}${rank === group.slow_rank ? ": slow, the others wait for it" : ""}` },
      column("Device", "device", String), column("Count", "count", count),
      column("Total", "total_ns", time), ...WAIT_COLUMNS],
  }));
  addDurations("ranges", "User ranges");
  addDurations("tasks", "Other tasks");
}

function showRest() {
  const size = (bytes) => (bytes < 2 ** 20 ? `${count(bytes)} B` : `${(bytes / 2 ** 20).toFixed(1)} MiB`);
  const rate = (bytes) => `${(bytes / 2 ** 30).toFixed(1)} GiB/s`;
  const sampled = (title, key, show) => (report.device_memory.some((row) => row[key] !== null)
    ? [column(title, key, (value) => (value === null ? "" : show(value)))] : []);
  const figures = [
    ...sampled("Peak of program", "application_peak_bytes", size),
    ...sampled("Peak of device", "device_peak_bytes", size),
    ...sampled("Mean HBM read", "hbm_read_bytes_per_s", rate),
    ...sampled("Mean HBM write", "hbm_write_bytes_per_s", rate)];
  const place = { title: "Name", value: placeOf };
  addTable({
    id: "device-memory", title: "Device memory, sampled", rows: report.device_memory,
    sortBy: (figures[0] ?? place).title, columns: [place, ...figures],
  });
  report.memory.forEach((peak, i) => addTable({
    id: `memory-${i}`, rows: peak.holders, sortBy: "Size",
    title: `Operator memory on ${placeOf(peak)} peaked at ${size(peak.peak_bytes)}`,
    columns: [column("Name", "name"), column("Size", "bytes", size)],
  }));
  if (report.stacks.length > 0) {
    byId("tables").append(make("section", { id: "stacks" }, make("h2", {}, "Call stacks"),
      ...report.stacks.map((stack) => make("details", {},
        make("summary", {}, `${stack.kind} ${stack.name}: ${time(stack.total_ns)} in ${count(stack.count)}`),
        make("pre", {}, stack.frames.join("\n"))))));
  }
  addTable({
    id: "losses", title: "Losses", rows: report.losses, sortBy: "Count",
    columns: [column("Count", "count", count), column("What", "meaning")],
  });
}

const theme = document.documentElement.classList;
theme.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
showHeading();
showAnswer();
showAdvice();
showTime();
const charts = showSteps();
const redrawRequest = showRequests();
const redrawFlame = showFlame();
const redrawRoofline = showRoofline();
showStepTables();
showRequestTable();
showDurations(charts.timeline);
showRest();
function redraw() {
  charts.redraw();
  redrawRequest();
  redrawFlame();
  redrawRoofline();
}
new ResizeObserver(redraw).observe(document.querySelector("header"));
byId("theme").onclick = () => {
  theme.toggle("dark");
  redraw();
};
