// The plots of the steps, and the chosen step's causes and timeline.

// Each rank's bar is as long as the chosen step's.
function showRanks(step) {
  const ranks = [step, ...step.peers].sort((a, b) => a.rank - b.rank);
  const late = outliers.get(keyOf(step))?.late_rank;
  byId("against").replaceChildren(...ranks.flatMap((one) => (
    splitCells(rankOf(one) + (one.rank === late ? ", late" : ""), one, step.duration_ns))));
}

function showExcess(step) {
  const [median] = details.timelines;
  const outlier = outliers.get(keyOf(step));
  const byMedian = !outlier && details.uniform;
  const extra = step.duration_ns - median.duration_ns;
  const remark = !byMedian ? `${step.step_kind}; ${time(step.expected_ns)} was expected`
    : step === median ? "the median step"
      : `${time(Math.abs(extra))} ${extra < 0 ? "less" : "more"} than the median step`;
  byId("excess-title").replaceChildren(`${stepName(step)} took ${time(step.duration_ns)}`,
    make("small", {}, remark));
  if (step.peers.length > 0) {
    showRanks(step);
  } else if (report.devices.length > 0) {
    const full_ns = Math.max(step.duration_ns, byMedian ? median.duration_ns : 0);
    byId("against").replaceChildren(...splitCells("this step", step, full_ns),
      ...(byMedian ? splitCells("median", median, full_ns) : []));
  }
  const causes = outlier ? outlier.excess.slice(0, 4).map((cause) => ({ ...cause, ns: cause.excess_ns }))
    : byMedian ? step.excess.map(withCost) : [];
  showBars(byId("excess"), causes, "+", !byMedian ? "It took about what its work usually takes."
    : step === median ? "The others are compared with this one." : "It has nothing that the median step lacks.");
  byId("frames").textContent = (causes[0]?.frames ?? []).slice(0, 6).join("\n");
}

// Outliers come first, by their excess, and then the slowest.
function stepsInOrder() {
  const excess = (step) => outliers.get(keyOf(step))?.excess_ns ?? 0;
  const steps = new Map(details.timelines.map((step) => [keyOf(step), step]));
  return [...steps.values()].sort((a, b) => excess(b) - excess(a) || b.duration_ns - a.duration_ns);
}

function showPlots(choose) {
  if (!report.steps) return [];
  const { kinds } = report.steps;
  for (const { name } of kinds.length > 1 ? kinds.slice(0, KIND_TONES.length) : []) {
    byId("kinds").append(...legendItem(kindTone(name), name));
  }
  if (outliers.size > 0) byId("kinds").append(...legendItem("slow", "slow for its work"));
  return [new StepPlot(byId("plot"), "start_ns", choose), new StepPlot(byId("expected"), "expected_ns", choose)];
}

// Returns the timeline, if there is one, and a function that draws the canvases again.
function showSteps() {
  const steps = stepsInOrder();
  byId("steps").hidden = !report.steps;
  byId("timeline-section").hidden = steps.length === 0;
  if (steps.length === 0) return { redraw() {} };

  const timeline = new Timeline(byId("timeline"));
  const plots = showPlots(choose);
  function choose(step) {
    byId("step").selectedIndex = steps.indexOf(step);
    timeline.show(step);
    for (const plot of plots) plot.choose(step);
    if (report.steps) showExcess(step);
  }
  for (const step of steps) {
    const role = !report.steps ? "" : outliers.has(keyOf(step)) ? ", slow for its work"
      : step === details.timelines[0] ? ", median" : "";
    byId("step").append(make("option", {}, `${stepName(step)}: ${time(step.duration_ns)}${role}`));
  }
  byId("step").onchange = () => choose(steps[byId("step").selectedIndex]);
  byId("zoom-in").onclick = () => timeline.zoom(0.5);
  byId("zoom-out").onclick = () => timeline.zoom(2);
  byId("zoom-reset").onclick = () => timeline.fit();
  choose(steps[0]);
  return { timeline, redraw: () => [timeline, ...plots].forEach((chart) => chart.draw()) };
}

function showStepTables() {
  if (!report.steps) return;
  const { kinds } = report.steps;
  addTable({
    id: "outliers", title: "Steps that were slow for their work", rows: report.steps.outliers, sortBy: "Excess",
    columns: [{ title: "Step", value: stepName }, column("At", "start_ns", time), column("Time", "duration_ns", time),
      column("Expected", "expected_ns", time), column("Excess", "excess_ns", time),
      { title: "First cause", value: (step) => step.excess[0].phrase }],
  });
  addTable({
    id: "step-kinds", title: "Kinds of step", rows: kinds.length > 1 ? kinds : [], sortBy: "Count",
    columns: [column("Name", "name"), column("Count", "count", count), column("p50", "p50_ns", time),
      column("p99", "p99_ns", time), column("Max", "max_ns", time)],
  });
}
